"""The filter of the inbox, the journal and `log`, as it is typed."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import get_args

from axiom_tui.model import clock
from axiom_tui.model.clock import seconds_in
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Event

KEYS = ("path", "file", "line", "by", "agent", "session", "turn", "state", "since", "until")
_EVENTS = tuple(each for each in get_args(Event) if each != "turn")
_STATES = (*_EVENTS, "overwritten", "unreviewed", "committed", "uncommitted")

# An open quote runs to the end: it is still being typed.
_TERM = re.compile(r'(?:(?P<key>[a-z]+):)?(?:"(?P<quoted>[^"]*)"?|(?P<bare>\S*))')
_LINE = re.compile(r"(?P<path>.+):(?P<number>[1-9]\d{0,8})")
_NUMBERED = re.compile(r"#(\d{1,9})")

Moment = str | int
"""A timestamp, or the number of an entry."""


@dataclass
class Query:
    """Every term must hold, except that any one of the states will do."""

    words: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    lines: list[tuple[str, int]] = field(default_factory=list)
    approvers: list[str] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    turns: list[int] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    since: Moment | None = None
    until: Moment | None = None
    known_states: Sequence[str] = _STATES

    def add(self, key: str | None, value: str) -> None:
        match key:
            case "path":
                self.paths.append(value)
            case "file":
                self.files.append(value)
            case "line":
                self.lines.append(_line(value))
            case "by":
                self.approvers.append(value.casefold())
            case "agent":
                self.agents.append(value.casefold())
            case "session":
                self.sessions.append(value)
            case "turn":
                self.turns.append(turn_number(value))
            case "state":
                starts = filter(None, value.split(","))
                self.states += [state for start in starts for state in self._states(start)]
            case "since" | "until":
                setattr(self, key, _moment(key, value))
            case _:
                self.words.append((f"{key}:{value}" if key else value).casefold())

    def _states(self, start: str) -> list[str]:
        states = [state for state in self.known_states if state.startswith(start.lower())]
        if not states:
            raise AxiomError(Code.USAGE, f"state: takes one of {', '.join(self.known_states)}.")
        return states


def query_from(text: str, known_states: Sequence[str] = _STATES) -> Query:
    query = Query(known_states=known_states)
    for term in _TERM.finditer(text):
        value = term["quoted"] or term["bare"] or ""
        if value or (term["key"] and term["key"] not in KEYS):
            query.add(term["key"], value)
    return query


def query_from_arguments(arguments: tuple[str, ...]) -> Query:
    """A shell has done the quoting: each argument is one term."""
    query = Query()
    for argument in filter(None, arguments):
        key, colon, value = argument.partition(":")
        if colon and key in KEYS:
            query.add(key, value)
        else:
            query.add(None, argument)
    return query


def why_nothing(query: Query) -> str:
    if query.lines:
        return "No entry matches. A line that was written outside the gate has no plan."
    for word in query.words:
        if re.fullmatch(r"[^:]+:[0-9]+", word):
            return f"No entry holds that text. To find who wrote that line, use line:{word}"
    if any(re.match("[a-z]+:", word) for word in query.words):
        return f"No entry holds that text. The filters are {', '.join(f'{key}:' for key in KEYS)}."
    return "No entry matches."


def term_for(key: str, value: str) -> str:
    return f'{key}:"{value}"' if re.search(r"\s", value) else f"{key}:{value}"


def turn_number(value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", value):
        raise AxiomError(Code.USAGE, "turn: takes a turn's number, such as turn:3")
    return int(value)


def names_session(text: str, session: str) -> bool:
    """The start of its id will do, and so will the end, by which notes name it."""
    return session.startswith(text) or session.endswith(text)


def _line(value: str) -> tuple[str, int]:
    if found := _LINE.fullmatch(value):
        return found["path"], int(found["number"])
    raise AxiomError(Code.USAGE, "line: takes a path and a number, such as line:src/cart.py:12")


def _moment(key: str, value: str) -> Moment:
    if numbered := _NUMBERED.fullmatch(value):
        return int(numbered[1])
    if (seconds := seconds_in(value)) is not None:
        return clock.timestamp(max(time.time() - seconds, 0))
    today = f"{datetime.now().date()} " if re.match(r"\d\d:", value) else ""
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", value)
    whole_day = " 23:59:59.999" if key == "until" and is_day else ""
    try:
        return clock.timestamp(datetime.fromisoformat(today + value + whole_day).timestamp())
    except (ValueError, OverflowError, OSError) as error:
        examples = "2h, 3d, 14:30, 2026-03-01, 2026-03-01T14:30 or #12"
        raise AxiomError(Code.USAGE, f"{key}: takes a time such as {examples}.") from error
