"""Handing a file to the user's editor, and the terminal with it."""

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from textual.app import App

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.ui.terminal.lending import terminal_lent

_TAKE_PLUS_LINE = {
    *("vi", "vim", "nvim", "gvim", "mvim", "view", "vis", "kak", "hx", "helix"),
    *("emacs", "emacsclient", "mg", "nano", "pico", "micro", "joe", "jed", "ne", "gedit", "mcedit"),
}
_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor"}
_TAKE_COLON_LINE = {"subl", "zed"}


class EditorFile:
    """A private copy to edit. It stays until `discard`, so that no failure loses the edit."""

    def __init__(self, path: str, content: bytes) -> None:
        self.file = Path(tempfile.mkdtemp(prefix="axiom-tui-"), PurePosixPath(path).name)
        self.file.write_bytes(content)
        self._content = content

    def edit(self, app: App[Any], line: int = 1) -> bytes:
        command = _editor()
        with terminal_lent(app):
            code = _run([*command, *_at_line(Path(command[0]).stem, self.file, line)])
        if code:
            message = f"{command[0]} ended with exit code {code}, so nothing was changed."
            raise AxiomError(Code.USAGE, message)
        if not self.file.is_file():
            message = f"{command[0]} removed the file, so nothing was changed."
            raise AxiomError(Code.USAGE, message)
        return self.file.read_bytes()

    def keep_if_changed(self) -> str:
        """After a failure. Gives a sentence for its message, if there is an edit to keep."""
        with suppress(OSError):
            if self.file.read_bytes() != self._content:
                return f" Your edit is kept in {self.file}"
        self.discard()
        return ""

    def discard(self) -> None:
        discard_copy(self.file)


def discard_copy(file: Path | None) -> None:
    """`file` is that of an `EditorFile`, which has a folder to itself."""
    if file:
        shutil.rmtree(file.parent, ignore_errors=True)


def _editor() -> list[str]:
    usual = "notepad" if os.name == "nt" else "vi"
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    try:
        command = shlex.split(setting, posix=os.name != "nt")
    except ValueError:
        command = []
    if not command or shutil.which(command[0]) is None:
        message = f"The editor {setting} cannot be found. Set $EDITOR, and start the app again."
        raise AxiomError(Code.USAGE, message)
    return command


def _at_line(editor: str, file: Path, line: int) -> list[str]:
    if editor in _TAKE_PLUS_LINE:
        return [f"+{line}", str(file)]
    if editor in _TAKE_GOTO:
        return ["--goto", f"{file}:{line}"]
    return [f"{file}:{line}" if editor in _TAKE_COLON_LINE else str(file)]


def _run(command: list[str]) -> int:
    """Raises nothing: the app is resumed only if its suspension ends in good order."""
    try:
        return subprocess.run(command).returncode
    except OSError as error:
        return error.errno or 1
