"""Predicates on the dependencies in a package.json."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Ceiling, ContentPredicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import Finding

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_ALIAS = re.compile(r"npm:(?P<package>@?[^@]+)", re.IGNORECASE)


class _OnPackageFiles(ContentPredicate):
    files: list[str] = Field(default_factory=lambda: ["**/package.json"])

    def paths(self, inputs: CheckInputs) -> Iterator[str]:
        return filter(GlobSet(self.files).matches, inputs.written_paths())


class MaxDependencies(Ceiling, _OnPackageFiles):
    name = "deps.max"

    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        sections = _dependency_sections(path, inputs.contents[path])
        listed = sum(len(entries) for entries in sections.values())
        if listed > self.max:
            message = (
                f"{path} lists more dependencies ({listed:,}) than the limit of {self.max:,}. "
                "Remove some."
            )
            yield violation(self.name, message, path, count=listed, max=self.max)


class DenyDependencies(_OnPackageFiles):
    name = "deps.deny"

    packages: Annotated[list[str], Field(min_length=1)]

    def inspect(self, path: str, inputs: CheckInputs) -> Iterator[Finding]:
        denied = set(self.packages)
        for section, entries in _dependency_sections(path, inputs.contents[path]).items():
            for key, version in entries.items():
                for package in sorted(denied & _packages_named(key, version)):
                    message = (
                        f"{path} depends on {package}, which is not allowed. "
                        f"Remove {json.dumps(key)} from {section}."
                    )
                    yield violation(
                        self.name, message, path, suffix=package, package=package, section=section
                    )

    def covers(self, other: Self) -> bool:
        return set(self.packages) >= set(other.packages) and set(self.files) >= set(other.files)


def _packages_named(key: str, version: object) -> set[str]:
    """`"pad": "npm:left-pad@1"` installs left-pad under another name."""
    alias = _ALIAS.match(version) if isinstance(version, str) else None
    return {key, alias["package"]} if alias else {key}


def _dependency_sections(path: str, content: bytes) -> dict[str, dict[str, Any]]:
    # As lenient as npm, or a BOM, a stray byte or a huge number would hide the whole file.
    try:
        package = json.loads(content.decode("utf-8-sig", "replace"), parse_int=float)
    except json.JSONDecodeError:
        return {}
    except RecursionError as error:
        message = f"{path} nests too deeply to read its dependencies. Flatten it."
        raise AxiomError(Code.PROVIDER_FAILED, message, path) from error
    if not isinstance(package, dict):
        return {}
    return {name: package[name] for name in _SECTIONS if isinstance(package.get(name), dict)}
