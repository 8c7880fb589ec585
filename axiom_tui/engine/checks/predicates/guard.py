"""`guard.external`: a program of the project's judges the plan. `review` is what starts it."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import GUARD
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Text


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("it cannot hold a NUL character")
    return text


_Word = Annotated[Text, AfterValidator(_without_nul)]


class External(Predicate):
    name: ClassVar[str] = GUARD

    command: Annotated[_Word, Field(min_length=1)]
    args: list[_Word] = Field(default_factory=list)
    cwd: Literal["root", "staging"] = "root"
    timeout_ms: Annotated[int, Field(ge=1, le=900_000)] = 30_000
    env: dict[_Word, _Word] = Field(default_factory=dict)
    stdin: Literal["bundle", "manifest", "none"] = "bundle"
    legacy_text: bool = False

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        """Only where the caller of the checks gave no way to start a guard."""
        message = "A guard needs a project in which guards are allowed. Check again with a root."
        raise AxiomError(Code.FACT_DISABLED, message)
