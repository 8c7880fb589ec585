"""Permission rules, and the version number that some files must carry."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from axiom_tui.agents.setup.entries.base import Caution, ConfigEntry, Problem, Setup, document_of
from axiom_tui.agents.setup.formats.document import ConfigText, Keys
from axiom_tui.agents.setup.program import NAME

_SECOND_NAMES = ("approve", "undo")
REVIEWERS_COMMANDS = ("apply", "rollback", "init", "gc", "test", *_SECOND_NAMES)

_MARK = "# Written by `axiom-tui init`."


@dataclass(frozen=True)
class _Rules(ConfigEntry):
    keys: Keys
    templates: tuple[str, ...]

    def install(self, source: ConfigText, setup: Setup) -> None:
        document = document_of(source)
        for rule in self._missing(source, setup):
            document.put(document.next_in(self.keys), rule)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        document, added = document_of(source), self._missing(original, setup)
        for index, rule in reversed(list(enumerate(document.array(self.keys)))):
            if rule in added:
                document.remove((*self.keys, index))
                document.prune(self.keys, document_of(original))

    def _missing(self, source: ConfigText, setup: Setup, only: str | None = None) -> list[str]:
        rules = dict.fromkeys(
            template.format(server=setup.server_name, subcommand=subcommand)
            for template in self.templates
            for subcommand in ([only] if only else REVIEWERS_COMMANDS)
        )
        present = document_of(source).array(self.keys)
        return [rule for rule in rules if rule not in present]


@dataclass(frozen=True)
class AllowedTools(_Rules):
    """The review is the prompt, so the agent need not ask before it calls `{server}`."""

    purpose = "permissions"


@dataclass(frozen=True)
class DeniedCommands(_Rules):
    """Each template gives a rule for each `{subcommand}`."""

    purpose = "permissions"

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return set(self._allowed(source, setup)) <= set(_SECOND_NAMES)

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        return _not_denied(self._allowed(source, setup))

    def _allowed(self, source: ConfigText, setup: Setup) -> list[str]:
        return [each for each in REVIEWERS_COMMANDS if self._missing(source, setup, each)]


@dataclass(frozen=True)
class CodexRules(ConfigEntry):
    """A line of Starlark in a file of its own."""

    purpose = "permissions"

    def install(self, source: ConfigText, setup: Setup) -> None:
        pattern = json.dumps([[NAME], REVIEWERS_COMMANDS])
        rule = f'prefix_rule(pattern = {pattern}, decision = "forbidden")  {_MARK}'
        lines = source.text.splitlines(keepends=True)
        ours = [index for index, line in enumerate(lines) if _MARK in line]
        if ours:
            lines[ours[0]] = rule + source.newline
        else:
            lines.insert(0, rule + source.newline)
        source.text = "".join(lines)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        lines = source.text.splitlines(keepends=True)
        source.text = "".join(line for line in lines if _MARK not in line)

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return _MARK in source.text

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        rule = next((line for line in source.text.splitlines() if _MARK in line), "")
        return _not_denied([each for each in REVIEWERS_COMMANDS if f'"{each}"' not in rule])


def _not_denied(commands: list[str]) -> Iterator[Problem]:
    """Rules that know `apply` and `rollback` by those names alone are outdated, not broken."""
    cause = f"The agent is not denied our commands {', '.join(commands)}."
    if set(commands) - set(_SECOND_NAMES):
        yield Problem(cause)
    elif commands:
        yield Caution(f"{cause} They still refuse to run for it.")


@dataclass(frozen=True)
class FormatVersion(ConfigEntry):
    def install(self, source: ConfigText, setup: Setup) -> None:
        document = document_of(source)
        if "version" not in document.data():
            document.put(("version",), 1)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        document = document_of(source)
        if list(document.data()) == ["version"] and "version" not in document_of(original).data():
            document.remove(("version",))

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        if "version" not in document_of(source).data():
            yield Problem("The file has no `version`.")
