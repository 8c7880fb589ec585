"""Replacing a string in a file, as the agents' tools do it."""

from axiom_tui.agents.hooks.edits import Habits, Replace
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count


def replaced(original: str, edit: Replace) -> str:
    """The tools work on LF. Only exact matches count: what they do with others is guesswork."""
    text, old = original.replace("\r\n", "\n"), edit.old
    if not old:
        if text.strip():
            message = f"{edit.path} exists, so the text to replace cannot be empty. Give some."
            raise AxiomError(Code.EXISTS, message, edit.path)
        return edit.new
    _require_matches(text.count(old), edit)
    deletes_a_line = not edit.new and not old.endswith("\n") and f"{old}\n" in text
    if deletes_a_line and edit.habits.deletes_line_break:
        old += "\n"
    result = text.replace(old, edit.new)
    if edit.habits.keeps_ending:
        return result.removesuffix("\n") + ("\n" if text.endswith("\n") else "")
    return result


def uses_crlf(earlier: bytes, habits: Habits) -> bool:
    crlf = earlier.count(b"\r\n")
    if habits.crlf == "if-most":
        return crlf > earlier.count(b"\n") - crlf
    return habits.crlf == "if-any" and crlf > 0


def _require_matches(found: int, edit: Replace) -> None:
    if not found:
        message = (
            f"The text to replace is not in {edit.path}. "
            "Read the file again and copy the text exactly, with its spaces and quotes."
        )
        raise AxiomError(Code.PATCH_NO_MATCH, message, edit.path)
    if edit.matches not in (None, found):
        message = (
            f"The text to replace occurs {count(found, 'time')} in {edit.path}, not "
            f"{edit.matches}. Add lines around it, or ask to replace every occurrence."
        )
        raise AxiomError(Code.PATCH_NO_MATCH, message, edit.path)
