"""The entry for our hook under one of an agent's events."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from axiom_tui.agents.setup.document import Keys, Source
from axiom_tui.agents.setup.part import Part, Problem, Site, document_of
from axiom_tui.agents.setup.program import (
    Invocation,
    axiom_arguments,
    for_powershell,
    for_shell,
    split_command,
)
from axiom_tui.agents.setup.server_part import words_of

_DEADLINE_SECONDS = 3540
_MARGIN_SECONDS = 60
_EVERY_TOOL = (None, "", "*", ".*")
_OR_DENY = ["||", "exit", "2"]


@dataclass(frozen=True)
class HookFormat:
    agent: str
    grouped: bool
    """Whether entries sit in groups that share a matcher."""
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command"})
    command_key: str = "command"
    powershell_key: str | None = None
    timeout_key: str = "timeout"
    ticks_a_second: int = 1
    fail_closed: dict[str, Any] = field(default_factory=dict)
    denies_by_exit_code: bool = False
    """Whether a hook that cannot start needs `|| exit 2` to stop the edit."""


class _Entry(NamedTuple):
    keys: Keys
    fields: dict[str, Any]
    matcher: object


@dataclass(frozen=True)
class Hook(Part):
    event: str
    format: HookFormat
    holds: bool = False
    """Whether this is the event before the tool runs."""

    def invocation(self, source: Source) -> Invocation | None:
        return next((invocation for _, invocation in self._ours(source)), None)

    def install(self, source: Source, site: Site) -> None:
        document, ours = document_of(source), self._ours(source)
        if not ours:
            self._add(source, self._wanted({}, Invocation(site.program, "hook"), site))
            return
        entry, invocation = ours[0]
        wanted = self._wanted(entry.fields, invocation, site)
        if entry.matcher in _EVERY_TOOL:
            document.update(entry.keys, wanted)
        else:
            self._remove(source, entry)
            kept = {key: value for key, value in entry.fields.items() if key != "matcher"}
            self._add(source, kept | wanted)

    def uninstall(self, source: Source, site: Site, original: Source) -> None:
        for entry, _ in reversed(self._ours(source)):
            self._remove(source, entry)
            document_of(source).prune(self._keys, document_of(original))

    def is_installed(self, source: Source, site: Site) -> bool:
        return bool(self._ours(source))

    def problems(self, source: Source, site: Site) -> Iterator[Problem]:
        ours, hook = self._ours(source), f"The {self.event} hook"
        if not ours:
            yield Problem(f"{hook} is missing.")
            return
        entry, invocation = ours[0]
        if entry.matcher not in _EVERY_TOOL:
            yield Problem(f"{hook} runs only for tools that match {entry.matcher}.")
        if invocation.option("--agent") != self.format.agent:
            yield Problem(f"{hook} does not say --agent {self.format.agent}.")
        if not _guards(invocation, site):
            yield Problem(f"{hook} guards {invocation.option('--root')}, not this project.")
        if not self._outlasts_deadline(entry.fields, invocation):
            yield Problem(f"{hook} needs a `{self.format.timeout_key}` above its --deadline.")
        if self.holds and not self._fails_closed(entry.fields):
            yield Problem(f"{hook} lets an edit through if it cannot run.")

    def rivals(self, source: Source) -> list[str]:
        return [f"{self.event} hook" for _ in self._rivals(source)]

    def remove_rivals(self, source: Source) -> None:
        for entry in reversed(self._rivals(source)):
            self._remove(source, entry)

    def restore_rivals(self, source: Source, original: Source) -> None:
        document = document_of(source)
        present = [entry.fields for entry in self._rivals(source)]
        for entry in self._rivals(original):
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
    def _ending(self) -> list[str]:
        """Windows PowerShell has no `||`."""
        needed = self.holds and self.format.denies_by_exit_code and os.name != "nt"
        return _OR_DENY if needed else []

    def _wanted(self, old: dict[str, Any], invocation: Invocation, site: Site) -> dict[str, Any]:
        shape = self.format
        updated = invocation.run_by(site.program).with_option("--agent", shape.agent)
        if not _guards(updated, site):
            updated = updated.with_option("--root", str(site.root))
        deadline = updated.seconds("--deadline")
        if deadline is None:
            deadline = _DEADLINE_SECONDS
            updated = updated.with_option("--deadline", str(deadline))
        fields = dict(shape.fields)
        if not old or updated != invocation or not self._ends_well(old):
            fields[shape.command_key] = " ".join([for_shell(updated.words), *self._ending])
            if shape.powershell_key:
                fields[shape.powershell_key] = for_powershell(updated.words)
        if not self._outlasts_deadline(old, updated):
            fields[shape.timeout_key] = int(deadline + _MARGIN_SECONDS) * shape.ticks_a_second
        return fields | (shape.fail_closed if self.holds else {})

    def _outlasts_deadline(self, fields: dict[str, Any], invocation: Invocation) -> bool:
        timeout, deadline = fields.get(self.format.timeout_key), invocation.seconds("--deadline")
        if deadline is None or not isinstance(timeout, int | float):
            return False
        return timeout > deadline * self.format.ticks_a_second

    def _fails_closed(self, fields: dict[str, Any]) -> bool:
        return self._ends_well(fields) and self.format.fail_closed.items() <= fields.items()

    def _ends_well(self, fields: dict[str, Any]) -> bool:
        return not self._ending or self._words(fields)[-3:] == self._ending

    def _add(self, source: Source, fields: dict[str, Any]) -> None:
        document = document_of(source)
        entry = {"hooks": [fields]} if self.format.grouped else fields
        document.put(document.next_in(self._keys), entry)

    def _remove(self, source: Source, entry: _Entry) -> None:
        document = document_of(source)
        alone_in_group = self.format.grouped and len(document.array(entry.keys[:-1])) == 1
        document.remove(entry.keys[:-2] if alone_in_group else entry.keys)

    def _entries(self, source: Source) -> Iterator[_Entry]:
        document = document_of(source)
        for index in range(len(document.array(self._keys))):
            keys = (*self._keys, index)
            outer = document.table(keys)
            if not self.format.grouped:
                yield _Entry(keys, outer, outer.get("matcher"))
                continue
            for position in range(len(document.array((*keys, "hooks")))):
                inner = (*keys, "hooks", position)
                yield _Entry(inner, document.table(inner), outer.get("matcher"))

    def _words(self, fields: dict[str, Any]) -> list[str]:
        return split_command(fields.get(self.format.command_key))

    def _ours(self, source: Source) -> list[tuple[_Entry, Invocation]]:
        found = []
        for entry in self._entries(source):
            words = self._words(entry.fields)
            if invocation := Invocation.of(words[:-3] if words[-3:] == _OR_DENY else words, "hook"):
                found.append((entry, invocation))
        return found

    def _rivals(self, source: Source) -> list[_Entry]:
        return [entry for entry in self._entries(source) if self._is_axioms_gate(entry.fields)]

    def _is_axioms_gate(self, fields: dict[str, Any]) -> bool:
        command_lines = (self._words(fields), words_of(fields))
        return any("gate" in (axiom_arguments(words) or ()) for words in command_lines)


@dataclass(frozen=True)
class AxiomsHook(Hook):
    """A file of AXIOM's, which we take its hook out of and never add to."""

    def install(self, source: Source, site: Site) -> None:
        return

    def problems(self, source: Source, site: Site) -> Iterator[Problem]:
        yield from ()


def _guards(invocation: Invocation, site: Site) -> bool:
    """Without --root, the hook finds the project from each call. The agent expands a variable."""
    folder = invocation.option("--root")
    return folder is None or "$" in folder or (site.root / folder).resolve() == site.root
