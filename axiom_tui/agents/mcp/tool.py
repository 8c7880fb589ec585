"""How a tool is declared, and what its handler can answer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_type_hints

from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.schemas import full_schema_of
from axiom_tui.agents.mcp.settings import Autonomy
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Wire
from axiom_tui.review.feedback.wait import Answer
from axiom_tui.store.store import Store

Risk = Literal["READ", "ACT", "SENSITIVE"]

# Gemini CLI adds this argument to every tool, acts on it itself, and still forwards it.
_ORDERING_HINT = "wait_for_previous"


class Annotations(NamedTuple):
    read_only_hint: bool = False
    destructive_hint: bool = False
    idempotent_hint: bool = True
    open_world_hint: bool = False


READS = Annotations(read_only_hint=True)
ACTS = Annotations()
CHANGES_FILES = Annotations(destructive_hint=True)


@dataclass(frozen=True)
class Reply:
    document: Wire
    advice: str | None = None
    """The next step. It goes into the text, since AXIOM's documents take no further key."""
    background: Callable[[], None] | None = None
    """Reading that goes on after the reply."""
    feedback: str = ""
    """What the reviewer said and did with an approval."""
    whole: bool = False
    """The document has bounds of its own, so the text holds all of it."""


@dataclass(frozen=True)
class Hold:
    """The reply depends on what a person decides about this plan."""

    root: Path
    digest: str
    reply_to: Callable[[Store, Answer], Reply]
    """Called with the decision, or with `pending` once the time is up."""
    seconds: float | None = None
    """A shorter wait than the server's."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    """What the list of tools says, which a client sends with every request to its model."""
    manual: str
    """The description with all the rest, for a search result or a faulty call."""
    annotations: Annotations
    arguments: type[Wire]
    result: type[Wire]
    handler: Callable[[ToolCall, Any], Reply | Hold]
    queues: bool
    """False for a tool that touches no root and must answer while another call runs."""

    @property
    def risk(self) -> Risk:
        if self.annotations.read_only_hint:
            return "READ"
        return "SENSITIVE" if self.annotations.destructive_hint else "ACT"

    def runs_under(self, autonomy: Autonomy) -> bool:
        return autonomy != "read-only" or self.risk == "READ"

    def arguments_from(self, given: dict[str, Any]) -> Wire:
        ours = dict(given)
        if isinstance(ours.get(_ORDERING_HINT), bool):
            del ours[_ORDERING_HINT]
        try:
            return self.arguments.from_wire(ours, Code.INVALID_INPUT, f"The input of {self.name}")
        except AxiomError as error:
            error.details |= {"usage": self.manual, "schema": full_schema_of(self.arguments)}
            raise


_Arguments = TypeVar("_Arguments", bound=Wire)


def tool(
    annotations: Annotations, result: type[Wire], queues: bool = True
) -> Callable[[Callable[[ToolCall, _Arguments], Reply | Hold]], Tool]:
    """The handler gives the rest: its name, its docstring and the type of its `arguments`.

    Only the docstring's first paragraph is listed.
    """

    def declare(handler: Callable[[ToolCall, _Arguments], Reply | Hold]) -> Tool:
        docstring = handler.__doc__ or ""
        description = " ".join(docstring.partition("\n\n")[0].split())
        manual = " ".join(docstring.split())
        arguments = get_type_hints(handler)["arguments"]
        name = f"axiom_{handler.__name__}"
        return Tool(name, description, manual, annotations, arguments, result, handler, queues)

    return declare
