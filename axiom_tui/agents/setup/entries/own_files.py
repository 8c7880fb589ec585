"""The files that are wholly ours: opencode's plugin, and the launcher."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from axiom_tui.agents.setup.entries.base import Part, Problem, Site
from axiom_tui.agents.setup.entries.hook import DEADLINE_SECONDS, HookPart
from axiom_tui.agents.setup.formats.document import Source
from axiom_tui.agents.setup.program import Invocation, launcher_script

_COMMAND = re.compile(r"(?m)^const COMMAND = (\[.*\])\r?$")


@dataclass(frozen=True)
class Plugin(HookPart):
    def invocation(self, source: Source) -> Invocation | None:
        found = _COMMAND.search(source.text)
        try:
            return Invocation.of(list(map(str, json.loads(found[1]))), "hook") if found else None
        except ValueError:
            return None

    def install(self, source: Source, site: Site) -> None:
        if source.text.strip() and not self.is_installed(source, site):
            raise source.fault("This is not our plugin. Give it another name")
        arguments = ("--agent", "opencode", "--deadline", str(DEADLINE_SECONDS))
        new = Invocation(site.program, "hook", (*self.scope_arguments, *arguments))
        source.text = _plugin((self.invocation(source) or new).run_by(site.program), source)

    def uninstall(self, source: Source, site: Site, original: Source) -> None:
        if self.is_installed(source, site):
            source.text = ""

    def is_installed(self, source: Source, site: Site) -> bool:
        return self.invocation(source) is not None

    def problems(self, source: Source, site: Site) -> Iterator[Problem]:
        invocation = self.invocation(source)
        if invocation is None:
            yield Problem("The plugin is missing.")
        elif source.text != _plugin(invocation, source):
            yield Problem("The plugin has been changed, or is from another version.")


@dataclass(frozen=True)
class Launcher(Part):
    """Leads to an installation that is not on the PATH, so that no entry needs its path."""

    mode = 0o755

    def install(self, source: Source, site: Site) -> None:
        source.text = launcher_script()

    def uninstall(self, source: Source, site: Site, original: Source) -> None:
        source.text = ""

    def is_installed(self, source: Source, site: Site) -> bool:
        return bool(source.text)


def _plugin(invocation: Invocation, source: Source) -> str:
    template = files(__package__).joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    command = f"const COMMAND = {json.dumps(invocation.words)}"
    return _COMMAND.sub(lambda _: command, template).replace("\n", source.newline)
