"""What is about to be started, and our hook entries for it."""

import json
import sys
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.entries.hook import HookEntry
from axiom_tui.agents.setup.program import AS_MODULE, Invocation
from axiom_tui.model.errors import AxiomError, Code

HOOK = Invocation((sys.executable, *AS_MODULE), "hook", ("--scope", "workspace"))
PLUGIN_NAME = "axiom-workspace"


@dataclass
class Launch:
    arguments: list[str]
    """Those after the program's name."""
    variables: dict[str, str]
    folder: Path
    has_a_gate: bool

    def has_option(self, *names: str) -> bool:
        options = takewhile(lambda word: word != "--", self.arguments)
        return any(word.partition("=")[0] in names for word in options)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def write_json(self, name: str, data: object) -> Path:
        return self.write(name, json.dumps(data, indent=2))

    def hook_table(self, agent: str) -> dict[str, list[dict[str, Any]]]:
        """The entries for each event. Only a `gate` section needs one before each tool."""
        hooks = [hook for hook in AGENTS[agent].hooks if isinstance(hook, HookEntry)]
        wanted = [hook for hook in hooks if self.has_a_gate or not hook.holds]
        return {hook.event: [hook.item_for(HOOK)] for hook in wanted}


def other_server(what: str) -> AxiomError:
    message = (
        f"{what} leaves the work to a server outside the workspace, which would write to the "
        "project itself. Start the agent without that."
    )
    return AxiomError(Code.INVALID_INPUT, message)
