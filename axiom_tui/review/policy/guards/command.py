"""From a guard's `command` to the program that is started."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.checks.predicates.guard import External
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import NOT_ALLOWED

SCRIPTS = "scripts"
NODE_SUFFIXES = (".mjs", ".js", ".cjs")

_INTERPRETERS = {
    **dict.fromkeys(NODE_SUFFIXES, ("node",)),
    ".ps1": ("pwsh", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"),
}


class Command(NamedTuple):
    named: Path
    """The script or program, with no link followed."""
    real: Path
    interpreter: tuple[str, ...]
    """Its first word is a path, if the interpreter is installed."""

    def words(self, args: list[str]) -> list[str]:
        # A program may go by the name that it was started under, as a virtual environment's does.
        file = self.real if self.interpreter else self.named
        return [*self.interpreter, str(file), *args]


def command_of(guard: External, root: Path, allowlist: Iterable[str]) -> Command:
    """The file need not exist."""
    typed = guard.command.replace("\\", "/")
    if ".." in typed.split("/"):
        raise _refusal(f"Its command {guard.command} has a `..` in it. Name the file directly.")
    if os.path.isabs(guard.command):
        named = Path(guard.command)
        real = real_path(named)
        if real not in {real_path(each) for each in allowlist if os.path.isabs(each)}:
            message = (
                f"{guard.command} is not on the allowlist. Pass it as --guard-allowlist, "
                "or add it with `axiom-tui guards --allow --guard-allowlist PROGRAM`."
            )
            raise AxiomError(Code.PREDICATE_PARAMS, message, reason=NOT_ALLOWED)
    else:
        named = root / SCRIPTS / typed.removeprefix("./").removeprefix(f"{SCRIPTS}/").lstrip("/")
        real, folder = real_path(named), real_path(root / SCRIPTS)
        if not (real.is_relative_to(folder) and root in folder.parents):
            raise _refusal(f"{guard.command} leads out of {SCRIPTS}/. Move the script there.")
        if real.suffix.lower() not in _INTERPRETERS:
            raise _refusal(
                f"{guard.command} does not end in {', '.join(_INTERPRETERS)}. "
                "Name any other program by its absolute path."
            )
    interpreter = _INTERPRETERS.get(real.suffix.lower(), ())
    if interpreter and (installed := shutil.which(interpreter[0])):
        interpreter = (os.path.abspath(installed), *interpreter[1:])
    return Command(named, real, interpreter)


def require_startable(command: Command) -> None:
    if not os.path.isfile(command.real):
        raise _refusal(f"There is no file {command.named}. Correct the check's command.")
    if command.interpreter and not os.path.isabs(program := command.interpreter[0]):
        raise AxiomError(Code.GUARD_OUTPUT, f"It needs {program}. Install that, on the PATH.")


def real_path(path: str | Path) -> Path:
    """Unlike `Path.resolve`, it does not raise for a circle of links."""
    return Path(os.path.realpath(path))


def _refusal(message: str) -> AxiomError:
    return AxiomError(Code.PREDICATE_PARAMS, message)
