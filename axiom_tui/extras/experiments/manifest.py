"""What an experiment runs: AX Code's manifest, plus what any other agent needs."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from axiom_tui.model.digests import canonical_digest, hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import require_writable_paths
from axiom_tui.model.wire import Omittable, RelPath, Text, Wire

_PATH_ERRORS = {
    Code.PATH_CASE_COLLISION: "differs from another path only in letter case",
    Code.PATH_INVALID_CHAR: "holds a line separator",
    Code.PATH_RESERVED_DIR: "is inside .git or .axiom",
    Code.TARGET_TYPE: "is below a path that is a file",
}


def _shaped(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(check)


def _require_unique(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"the {what} {name} is used more than once")


def _kind_of_oracle(value: Any) -> str:
    return "argv" if isinstance(value, list) else "javascript"


_NO_NUL = _shaped(r"[^\0]*", "a NUL character cannot be passed to a command")

Name = Annotated[str, _shaped(r"[a-zA-Z0-9_-]{1,64}", "use 1 to 64 letters, digits, _ or -")]
Argument = Annotated[Text, _NO_NUL]
Argv = Annotated[list[Argument], Field(min_length=1)]
Variable = Annotated[Text, _shaped(r"[^=\0]+", "a variable's name is not empty and has no =")]
Feature = Literal["context_recovery", "mcp_tool_discovery", "tail_reminders", "read_only_recipes"]
Oracle = Annotated[
    Annotated[str, Field(max_length=24_000), _NO_NUL, Tag("javascript")]
    | Annotated[Argv, Tag("argv")],
    Discriminator(_kind_of_oracle),
]


class FixtureFile(Wire):
    path: RelPath
    content: Annotated[str, Field(max_length=64_000)]


class ExperimentTask(Wire):
    id: Name
    prompt: Annotated[str, Field(max_length=16_000), _NO_NUL]
    files: Annotated[list[FixtureFile], Field(min_length=1, max_length=100)]
    oracle: Oracle

    @model_validator(mode="after")
    def _files_fit_in_one_tree(self) -> Self:
        paths = [file.path for file in self.files]
        _require_unique(paths, "path")
        try:
            require_writable_paths(paths)
        except AxiomError as error:  # its own message speaks of plans
            raise ValueError(f"{error.path} {_PATH_ERRORS[error.code]}") from error
        return self


class Arm(Wire):
    name: Name
    features: dict[Feature, bool] = Field(default_factory=dict)
    tool_profile: Omittable[Literal["full", "core", "coding"]] = None
    command: Omittable[Argv] = None
    env: dict[Variable, Argument] = Field(default_factory=dict)
    setup: list[Argv] = Field(default_factory=list)


class ExperimentManifest(Wire):
    model: Annotated[Argument, _shaped(r"[^/]+/.+", "write it as provider/model")]
    runtime_revision: Annotated[str, Field(min_length=1)]
    command: Argv = Field(default_factory=lambda: ["ax-code"])
    repetitions: Annotated[int, Field(ge=1, le=50)] = 3
    timeout_ms: Annotated[int, Field(ge=100, le=600_000)] = 120_000
    arms: Annotated[list[Arm], Field(min_length=2, max_length=2)]
    tasks: Annotated[list[ExperimentTask], Field(min_length=1, max_length=100)]

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        _require_unique((arm.name for arm in self.arms), "arm name")
        _require_unique((task.id for task in self.tasks), "task id")
        return self

    def cohort(self) -> str:
        """The same for any layout of the file, and whether or not defaults are spelled out."""
        return hex_of(canonical_digest(self.to_wire()))


def read_manifest(data: bytes) -> ExperimentManifest:
    try:
        return ExperimentManifest.from_json(data, Code.INVALID_MANIFEST, "The manifest")
    except AxiomError as error:
        message = f"{error.message} Correct that, then run it again."
        raise AxiomError(error.code, message, **error.details) from error
