"""The files that are wholly ours: opencode's plugin, and the launcher."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from axiom_tui.agents.setup.entries.base import ConfigEntry, Problem, Setup
from axiom_tui.agents.setup.entries.hook import DEADLINE_SECONDS, HookRunner
from axiom_tui.agents.setup.formats.document import ConfigText
from axiom_tui.agents.setup.program import Invocation, launcher_script

_HOLDS = re.compile(r"(?m)^const HOLDS = .*")
_COMMAND = re.compile(r"(?m)^const COMMAND = (\[.*\])\r?$")


@dataclass(frozen=True)
class Plugin(HookRunner):
    def invocation(self, source: ConfigText) -> Invocation | None:
        found = _COMMAND.search(source.text)
        try:
            return Invocation.of(list(map(str, json.loads(found[1]))), "hook") if found else None
        except ValueError:
            return None

    def install(self, source: ConfigText, setup: Setup) -> None:
        if source.text.strip() and not self.is_installed(source, setup):
            raise source.error("This is not our plugin. Give it another name")
        arguments = ("--agent", "opencode", "--deadline", str(DEADLINE_SECONDS))
        new = Invocation(setup.program, "hook", (*self.scope_arguments, *arguments))
        source.text = _plugin((self.invocation(source) or new).run_by(setup.program), source)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        if self.is_installed(source, setup):
            source.text = ""

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return self.invocation(source) is not None

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        invocation = self.invocation(source)
        if invocation is None:
            yield Problem("The plugin is missing.")
        elif source.text != _plugin(invocation, source):
            yield Problem("The plugin has been changed, or is from another version.")


@dataclass(frozen=True)
class Launcher(ConfigEntry):
    """Leads to an installation that is not on the PATH, so that no entry needs its path."""

    mode = 0o755
    purpose = "launcher"

    def install(self, source: ConfigText, setup: Setup) -> None:
        source.text = launcher_script()

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        source.text = ""

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return bool(source.text)


def plugin_text(invocation: Invocation, sends_every_call: bool = False) -> str:
    """In a workspace, it reports a call beforehand only with `sends_every_call`."""
    template = files(__package__).joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    if sends_every_call:
        template = _HOLDS.sub("const HOLDS = true", template)
    command = f"const COMMAND = {json.dumps(invocation.words)}"
    return _COMMAND.sub(lambda _: command, template)


def _plugin(invocation: Invocation, source: ConfigText) -> str:
    return plugin_text(invocation).replace("\n", source.newline)
