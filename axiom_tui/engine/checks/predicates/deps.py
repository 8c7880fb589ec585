"""Predicates on the dependencies in a package.json."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.predicates.base import Ceiling, ContentPredicate
from axiom_tui.engine.checks.subject import Subject
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import Finding

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


class MaxDependencies(Ceiling, ContentPredicate):
    name = "deps.max"

    files: list[str] = Field(default_factory=lambda: ["**/package.json"])

    def paths(self, subject: Subject) -> Iterator[str]:
        return filter(GlobSet(self.files).matches, subject.written_paths())

    def inspect(self, path: str, content: bytes) -> Iterator[Finding]:
        listed = sum(len(section) for section in _dependency_sections(path, content))
        if listed > self.max:
            message = (
                f"{path} lists more dependencies ({listed:,}) than the limit of {self.max:,}. "
                "Remove some."
            )
            yield violation(self.name, message, path, count=listed, max=self.max)


def _dependency_sections(path: str, content: bytes) -> list[dict[str, Any]]:
    # As lenient as npm, or a BOM, a stray byte or a huge number would hide the whole file.
    try:
        package = json.loads(content.decode("utf-8-sig", "replace"), parse_int=float)
    except json.JSONDecodeError:
        return []
    except RecursionError as error:
        message = f"{path} nests too deeply to count its dependencies. Flatten it."
        raise AxiomError(Code.PROVIDER_FAILED, message, path) from error
    if not isinstance(package, dict):
        return []
    return [package[name] for name in _SECTIONS if isinstance(package.get(name), dict)]
