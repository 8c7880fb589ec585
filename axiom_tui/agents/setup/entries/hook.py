"""The entry for our hook under one of an agent's events."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from axiom_tui.agents.setup.entries.base import ConfigEntry, Problem, Setup, document_of
from axiom_tui.agents.setup.entries.server import words_of
from axiom_tui.agents.setup.formats.document import ConfigText, Keys
from axiom_tui.agents.setup.program import (
    Invocation,
    axiom_arguments,
    for_powershell,
    for_shell,
    split_command,
)

DEADLINE_SECONDS = 3540

_MARGIN_SECONDS = 60
_EVERY_TOOL = (None, "", "*", ".*")
_OR_DENY = "|| exit 2"
# The user's entry runs in every project. Only a hook that was killed may stop a call there.
_OR_PASS = "2>/dev/null || true"
_OR_DENY_IF_KILLED = "2>/dev/null || test $? -lt 128 || (echo 'The hook was killed.' >&2; exit 2)"
_ENDING_WORDS = ("||", "2>/dev/null")


@dataclass(frozen=True)
class HookFormat:
    agent: str
    grouped: bool
    """Whether entries sit in groups that share a matcher."""
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command"})
    command_key: str = "command"
    powershell_key: str | None = None
    timeout_key: str = "timeout"
    timeout_units_per_second: int = 1
    fail_closed: dict[str, Any] = field(default_factory=dict)
    denies_by_exit_code: bool = False
    """Whether a hook that cannot start needs `|| exit 2` to stop the edit."""


class HookItem(NamedTuple):
    keys: Keys
    fields: dict[str, Any]
    matcher: object


@dataclass(frozen=True)
class HookRunner(ConfigEntry):
    """Whatever makes an agent run our hook."""

    purpose = "hooks"

    @property
    def scope_arguments(self) -> tuple[str, ...]:
        """They come first: that is how `wired_projects` tells the user's entry from a project's."""
        return ("--scope", "user") if self.is_users else ()

    def invocation(self, source: ConfigText) -> Invocation | None:
        raise NotImplementedError


@dataclass(frozen=True)
class HookEntry(HookRunner):
    event: str
    format: HookFormat
    holds: bool = False
    """Whether this is the event before the tool runs."""
    longest_seconds: int | None = None
    """The longest timeout that the agent accepts for this event."""

    def entry(self, source: ConfigText) -> HookItem:
        """Of a hook that is installed."""
        return self._ours(source)[0][0]

    def invocation(self, source: ConfigText) -> Invocation | None:
        return next((invocation for _, invocation in self._ours(source)), None)

    def item_for(self, invocation: Invocation) -> dict[str, Any]:
        """What goes into the event's list to run this command."""
        return self._item(self._fields({}, invocation, invocation))

    def install(self, source: ConfigText, setup: Setup) -> None:
        document, ours = document_of(source), self._ours(source)
        if not ours:
            new = Invocation(setup.program, "hook", self.scope_arguments)
            self._add(source, self._wanted({}, new, setup))
            return
        entry, invocation = ours[0]
        wanted = self._wanted(entry.fields, invocation, setup)
        if entry.matcher in _EVERY_TOOL:
            document.update(entry.keys, wanted)
        else:
            self._remove(source, entry)
            kept = {key: value for key, value in entry.fields.items() if key != "matcher"}
            self._add(source, kept | wanted)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        for entry, _ in reversed(self._ours(source)):
            self._remove(source, entry)
            document_of(source).prune(self._keys, document_of(original))

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return bool(self._ours(source))

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        ours, hook = self._ours(source), f"The {self.event} hook"
        if not ours:
            yield Problem(f"{hook} is missing.")
            return
        entry, invocation = ours[0]
        if entry.matcher not in _EVERY_TOOL:
            yield Problem(f"{hook} runs only for tools that match {entry.matcher}.")
        if invocation.option("--agent") != self.format.agent:
            yield Problem(f"{hook} does not say --agent {self.format.agent}.")
        if not _guards(invocation, setup):
            yield Problem(f"{hook} guards {invocation.option('--root')}, not this project.")
        if not self._outlasts_deadline(entry.fields, invocation):
            yield Problem(f"{hook} needs a `{self.format.timeout_key}` above its --deadline.")
        if self.holds and not self._fails_closed(entry.fields):
            yield Problem(f"{hook} lets an edit through if it cannot run.")

    def foreign_entries(self, source: ConfigText) -> list[str]:
        return [f"{self.event} hook" for _ in self._foreign_entries(source)]

    def remove_foreign_entries(self, source: ConfigText) -> None:
        for entry in reversed(self._foreign_entries(source)):
            self._remove(source, entry)

    def restore_foreign_entries(self, source: ConfigText, original: ConfigText) -> None:
        document = document_of(source)
        present = [entry.fields for entry in self._foreign_entries(source)]
        for entry in self._foreign_entries(original):
            if entry.fields in present:
                continue
            place = document.next_in(self._keys)
            if self.format.grouped:
                document.put(place, document_of(original).table(entry.keys[:-2]) | {"hooks": []})
                place = (*place, "hooks", 0)
            document.copy_in(place, original, entry.keys)

    @property
    def _keys(self) -> Keys:
        return ("hooks", self.event)

    @property
    def _ending(self) -> str:
        if os.name == "nt":  # Windows PowerShell has no `||`
            return ""
        if self.is_users:
            return _OR_DENY_IF_KILLED if self.holds else _OR_PASS
        return _OR_DENY if self.holds and self.format.denies_by_exit_code else ""

    @property
    def _fail_closed(self) -> dict[str, Any]:
        return self.format.fail_closed if self.holds and not self.is_users else {}

    def _wanted(self, old: dict[str, Any], invocation: Invocation, setup: Setup) -> dict[str, Any]:
        updated = invocation.run_by(setup.program)
        if not _guards(updated, setup) or os.path.isabs(updated.option("--root") or ""):
            updated = updated.without_option("--root")
        return self._fields(old, invocation, updated)

    def _fields(self, old: dict[str, Any], before: Invocation, now: Invocation) -> dict[str, Any]:
        shape = self.format
        updated = now.with_option("--agent", shape.agent)
        deadline = updated.seconds("--deadline")
        if deadline is None:
            deadline = self.longest_seconds - 1 if self.longest_seconds else DEADLINE_SECONDS
            updated = updated.with_option("--deadline", str(deadline))
        fields = dict(shape.fields)
        if not old or updated != before or not self._ends_well(old):
            fields[shape.command_key] = f"{for_shell(updated.words)} {self._ending}".rstrip()
            if shape.powershell_key:
                script = for_powershell(updated)
                optional = f"try {{ {script} }} catch {{}}"
                fields[shape.powershell_key] = optional if self.is_users else script
        if not self._outlasts_deadline(old, updated):
            seconds = self.longest_seconds or int(deadline + _MARGIN_SECONDS)
            fields[shape.timeout_key] = seconds * shape.timeout_units_per_second
        return fields | self._fail_closed

    def _outlasts_deadline(self, fields: dict[str, Any], invocation: Invocation) -> bool:
        timeout, deadline = fields.get(self.format.timeout_key), invocation.seconds("--deadline")
        if deadline is None or not isinstance(timeout, int | float):
            return False
        return timeout > deadline * self.format.timeout_units_per_second

    def _fails_closed(self, fields: dict[str, Any]) -> bool:
        return self._ends_well(fields) and self._fail_closed.items() <= fields.items()

    def _ends_well(self, fields: dict[str, Any]) -> bool:
        ending = split_command(self._ending)
        return not ending or self._words(fields)[-len(ending) :] == ending

    def _add(self, source: ConfigText, fields: dict[str, Any]) -> None:
        document = document_of(source)
        document.put(document.next_in(self._keys), self._item(fields))

    def _item(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {"hooks": [fields]} if self.format.grouped else fields

    def _remove(self, source: ConfigText, entry: HookItem) -> None:
        document = document_of(source)
        alone_in_group = self.format.grouped and len(document.array(entry.keys[:-1])) == 1
        document.remove(entry.keys[:-2] if alone_in_group else entry.keys)

    def _entries(self, source: ConfigText) -> Iterator[HookItem]:
        document = document_of(source)
        for index in range(len(document.array(self._keys))):
            keys = (*self._keys, index)
            outer = document.table(keys)
            if not self.format.grouped:
                yield HookItem(keys, outer, outer.get("matcher"))
                continue
            for position in range(len(document.array((*keys, "hooks")))):
                inner = (*keys, "hooks", position)
                yield HookItem(inner, document.table(inner), outer.get("matcher"))

    def _words(self, fields: dict[str, Any]) -> list[str]:
        return split_command(fields.get(self.format.command_key))

    def _ours(self, source: ConfigText) -> list[tuple[HookItem, Invocation]]:
        found = []
        for entry in self._entries(source):
            words = takewhile(lambda word: word not in _ENDING_WORDS, self._words(entry.fields))
            invocation = Invocation.of(list(words), "hook")
            # In the user's settings, a hook without that scope is one that they wrote themselves.
            if invocation and (invocation.option("--scope") == "user") == self.is_users:
                found.append((entry, invocation))
        return found

    def _foreign_entries(self, source: ConfigText) -> list[HookItem]:
        return [entry for entry in self._entries(source) if self._is_axioms_gate(entry.fields)]

    def _is_axioms_gate(self, fields: dict[str, Any]) -> bool:
        command_lines = (self._words(fields), words_of(fields))
        return any("gate" in (axiom_arguments(words) or ()) for words in command_lines)


@dataclass(frozen=True)
class AxiomsHook(HookEntry):
    """A file of AXIOM's, which we take its hook out of and never add to."""

    purpose = ""

    def install(self, source: ConfigText, setup: Setup) -> None:
        return

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        yield from ()


def _guards(invocation: Invocation, setup: Setup) -> bool:
    """Without --root, the hook finds the project from each call. The agent expands a variable."""
    folder = invocation.option("--root")
    return folder is None or "$" in folder or (setup.root / folder).resolve() == setup.root
