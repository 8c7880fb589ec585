"""The hook's answer, before it is put into an agent's dialect."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# Claude Code cuts a hook's text at 10,000 characters.
MOST_CHARACTERS = 9000
OUR_NAME = "axiom-tui: "
"""All that a model reads from the hook starts with this."""
_CUT = "… `axiom-tui show` has the rest."
# Some agents put a few words before a message of ours that they submit as a prompt.
_LONGEST_PREFACE = 40


class HookDecision:
    """`allow` only after an approval. `abstain` leaves the call to the agent's own permissions.

    `ask` has the agent put a shell command to its user.
    """

    def __init__(
        self, verdict: Literal["allow", "deny", "ask", "abstain"], message: str = ""
    ) -> None:
        self.verdict = verdict
        self.message = message


def text_for_model(decision: HookDecision) -> str:
    """All that a model reads from the hook is finished here, for every tool and both events."""
    if not decision.message:
        return ""
    from axiom_tui.diff.visible import harmless  # most calls have nothing to say

    text = "\n".join(map(harmless, _lines(decision.message)))
    return OUR_NAME + text[:MOST_CHARACTERS] + (_CUT if text[MOST_CHARACTERS:] else "")


def is_our_answer(prompt: str) -> bool:
    """Whether it is what we said at a stop, which the turn goes on with."""
    return OUR_NAME in prompt[:_LONGEST_PREFACE]


def _lines(message: str) -> list[str]:
    return message[: MOST_CHARACTERS + 1].replace("\r\n", "\n").split("\n")
