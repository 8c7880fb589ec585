"""Applying a patch to a text. Lines match exactly, or the patch is refused."""

from axiom_tui.engine.compile.patches import search_replace, unified, v4a
from axiom_tui.engine.compile.patches.hunks import split_lines
from axiom_tui.engine.compile.patches.match import apply_hunks
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.plan import PatchFormat

_PARSERS = {"unified": unified.parse, "v4a": v4a.parse, "search-replace": search_replace.parse}


def apply_patch(text: str, format: PatchFormat, body: str, path: str) -> str:
    """Raises ERR_PATCH_FORMAT or ERR_PATCH_NO_MATCH. `path` only names the file in the error."""
    try:
        lines = apply_hunks(split_lines(text), _PARSERS[format](split_lines(body)))
    except AxiomError as error:
        message = f"The {format} patch for {path} is refused: {error.message}"
        raise AxiomError(error.code, message, path, **error.details) from None
    ends_in_newline = text == "" or text.endswith("\n")
    return "\n".join(lines) + ("\n" if lines and ends_in_newline else "")
