"""The hook's answer, before it is put into an agent's dialect."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# Claude Code cuts a hook's text at 10,000 characters.
_MOST_CHARACTERS = 9000


class Ruling:
    """`allow` only after an approval. `abstain` leaves the call to the agent's own permissions."""

    def __init__(self, verdict: Literal["allow", "deny", "abstain"], message: str = "") -> None:
        self.verdict = verdict
        self.message = message


def text_for_model(ruling: Ruling) -> str:
    """All that a model reads from the hook is finished here, for every tool and both events."""
    if not ruling.message:
        return ""
    from axiom_tui.diff.visible import visible_lines  # most calls have nothing to say

    text = "axiom-tui: " + "\n".join(visible_lines(ruling.message[:_MOST_CHARACTERS]))
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 1] + "…"
