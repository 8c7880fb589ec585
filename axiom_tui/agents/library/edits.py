"""The edits that a harness can ask for. Paths are relative to the root, with forward slashes."""

from dataclasses import dataclass

from axiom_tui.agents.overlay import Overlay, encoded
from axiom_tui.engine.compile.patches import search_replace
from axiom_tui.engine.compile.patches.apply import apply_patch
from axiom_tui.engine.compile.patches.hunks import Hunk
from axiom_tui.model.errors import AxiomError, Code


@dataclass(frozen=True)
class Write:
    """A file's final content. Text is stored as UTF-8, with its line endings as they are."""

    path: str
    content: str | bytes
    executable: bool | None = None
    """None keeps what the file has."""


@dataclass(frozen=True)
class Replace:
    """SEARCH/REPLACE blocks, as the model wrote them, for one file."""

    path: str
    blocks: str


@dataclass(frozen=True)
class Delete:
    path: str


Edit = Write | Replace | Delete


def play(edit: Edit, overlay: Overlay) -> None:
    match edit:
        case Write(path, content, executable):
            data = encoded(content, path) if isinstance(content, str) else content
            overlay.write(path, data, executable)
        case Replace(path, blocks):
            body = blocks.replace("\r\n", "\n")
            parsed = _blocks(body, path)
            _require_one_divider(parsed, path)
            if overlay.current(path) is None and not parsed[0].old:  # an empty SEARCH creates
                overlay.write(path, b"")
            overlay.rewrite(path, lambda text: apply_patch(text, "search-replace", body, path))
        case Delete(path):
            overlay.delete(path)


def _require_one_divider(blocks: list[Hunk], path: str) -> None:
    """AXIOM takes the first, which garbles a file whose headings are underlined with `=`."""
    for block in blocks:
        if any(search_replace.DIVIDER.fullmatch(line) for line in block.new):
            message = (
                f"A block for {path} has two `=======` lines, so it is unclear which divides it. "
                "Choose lines without one, or give the whole file."
            )
            raise AxiomError(Code.PATCH_FORMAT, message, path)


def _blocks(body: str, path: str) -> list[Hunk]:
    try:
        return search_replace.parse(body.split("\n"))
    except AxiomError as error:
        raise AxiomError(error.code, f"The edit of {path} is malformed: {error}", path) from error
