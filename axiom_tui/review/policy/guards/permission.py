"""A person's lasting permission for one project's guards. It is kept outside the project."""

import json
import os
from pathlib import Path

from platformdirs import user_config_path

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree


def permission_file(root: Path) -> Path:
    folder = user_config_path("axiom-tui", appauthor=False).resolve() / "guards"
    return folder / f"{sha256_hex(os.fsencode(root))}.json"


def lasting_allowlist(root: Path) -> list[str] | None:
    """None unless a person has allowed the project's guards."""
    file = permission_file(root)
    # An agent's settings can point XDG_CONFIG_HOME at a folder that came with the clone.
    if file.resolve().is_relative_to(root):
        return None
    try:
        document = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
    match document:
        case {"root": str(allowed), "allowlist": list(programs)} if allowed == str(root):
            return [each for each in programs if isinstance(each, str)]
    return None


def allow_guards(root: Path, programs: list[str]) -> None:
    """The programs join those that are on the project's allowlist already."""
    file = permission_file(root)
    if file.is_relative_to(root):
        message = (
            f"{file.parent} is inside the project, so a permission there would not count. "
            "Use --allow-guards."
        )
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    allowlist = sorted({*(lasting_allowlist(root) or ()), *programs})
    text = json.dumps({"root": str(root), "allowlist": allowlist}, indent=2)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    publish(Tree(file.parent), file.name, f"{text}\n".encode(), 0o600)


def revoke_guards(root: Path) -> None:
    permission_file(root).unlink(missing_ok=True)
