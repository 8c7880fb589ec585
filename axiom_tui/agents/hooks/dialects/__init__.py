"""One module for each agent: how to read its edits, and how to answer it."""

from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.dialects.claude import Claude
from axiom_tui.agents.hooks.dialects.codex import Codex
from axiom_tui.agents.hooks.dialects.copilot import Copilot, stands_in_for_claude
from axiom_tui.agents.hooks.dialects.cursor import Cursor
from axiom_tui.agents.hooks.dialects.gemini import Gemini
from axiom_tui.agents.hooks.dialects.opencode import Opencode
from axiom_tui.agents.hooks.dialects.vscode import VsCode
from axiom_tui.agents.hooks.payload import HookEvent

DIALECTS: dict[str, Dialect] = {
    each.name: each
    for each in (Claude(), Codex(), Gemini(), Copilot(), VsCode(), Cursor(), Opencode())
}

# Some agents also run the hooks that are configured for another. The surest signs come first.
_OTHER_SENDERS = {
    None: ("cursor", "gemini", "copilot", "vscode", "codex"),
    "claude": ("cursor", "copilot", "vscode"),
    "copilot": ("copilot", "vscode"),
    "vscode": ("copilot",),
}


def dialect_of(call: HookEvent, configured_for: str | None) -> Dialect:
    expected = DIALECTS[configured_for or "claude"]
    for name in _OTHER_SENDERS.get(configured_for, ()):
        sender = DIALECTS[name]
        # A sign that misleads must not hide an edit.
        if sender.sent(call) and (sender.edits(call) or not expected.edits(call)):
            return sender
    if configured_for == "claude" and stands_in_for_claude(call) and not expected.edits(call):
        return DIALECTS["copilot"]
    return expected
