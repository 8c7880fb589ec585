"""A skill candidate, and the SKILL.md that it becomes."""

import io
import re
from typing import Annotated

from pydantic import AfterValidator, Field
from ruamel.yaml import YAML

from axiom_tui.model.json_text import well_formed
from axiom_tui.model.wire import Digest, Hex, Omittable, RelPath, Wire

_WIDER_THAN_ANY_DESCRIPTION = 10_000
_WELL_FORMED = AfterValidator(well_formed)


def _skill_name(name: str) -> str:
    if len(name) > 64 or not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError("use up to 64 lowercase letters, digits and single hyphens: add-a-route")
    return name


class Citation(Wire):
    run: int
    manifest_digest: Digest
    commit: str


class Promotion(Wire):
    path: RelPath
    digest: Hex
    """Of the text that was proposed. The reviewer may have edited it."""
    manifest_digest: Digest
    retirement: Omittable[Digest] = None
    """The plan that deletes the file."""


class Skill(Wire):
    name: Annotated[str, AfterValidator(_skill_name)]
    description: Annotated[str, Field(min_length=12, max_length=1000), _WELL_FORMED]
    applicability: Annotated[str, Field(min_length=10, max_length=4000), _WELL_FORMED]
    procedure: Annotated[str, Field(min_length=10, max_length=24000), _WELL_FORMED]
    source: Citation
    validation: Omittable[Citation] = None
    promotion: Omittable[Promotion] = None
    withdrawn: bool = False
    """Retired with no file to delete."""

    def as_markdown(self) -> str:
        front_matter, yaml = io.StringIO(), YAML()
        yaml.width = _WIDER_THAN_ANY_DESCRIPTION
        yaml.dump({"name": self.name, "description": self.description}, front_matter)
        return (
            f"---\n{front_matter.getvalue()}---\n\n"
            f"## Applicability\n\n{self.applicability}\n\n## Procedure\n\n{self.procedure}\n"
        )
