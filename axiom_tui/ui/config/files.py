"""The user's own TOML files: where they are, and how a mistake in one is reported."""

import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from axiom_tui.model.errors import AxiomError, Code


def config_folder() -> Path:
    return user_config_path("axiom-tui", appauthor=False)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise AxiomError(Code.INVALID_INPUT, f"{path.name} is not UTF-8. Save it so.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise AxiomError(Code.INVALID_INPUT, f"{path.name} cannot be read: {error}.") from error
