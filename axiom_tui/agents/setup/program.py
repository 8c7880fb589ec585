"""How a configuration file names this program, and how its command lines are recognised."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Self

from axiom_tui.agents.setup.user_files import LAUNCHER, OUR_FOLDER

NAME = "axiom-tui"
# Without -P, a folder `axiom_tui` in the project would be run in our place.
AS_MODULE = ("-P", "-m", "axiom_tui")
# Gemini CLI would paste the values of $HOME and $PATH into this, quotes and all.
_BY_LAUNCHER = ("sh", "-c", f'PATH=~/{OUR_FOLDER}:$(printenv PATH); exec {NAME} "$@"', NAME)
_VARIABLE = re.compile(r"\$(\w+|\{\w+\})[\w./-]*")

Program = tuple[str, ...]


@dataclass(frozen=True)
class Invocation:
    """A command line that runs one of our commands, by the scan of it."""

    program: Program
    subcommand: str
    arguments: tuple[str, ...] = ()

    @classmethod
    def of(cls, words: Sequence[str], subcommand: str) -> Self | None:
        if words and _stem(words[0]) == NAME:
            length = 1
        elif tuple(words[1:4]) == AS_MODULE or tuple(words[:4]) == _BY_LAUNCHER:
            length = 4
        else:
            return None
        if list(words[length : length + 1]) != [subcommand]:
            return None
        return cls(tuple(words[:length]), subcommand, tuple(words[length + 1 :]))

    @property
    def words(self) -> list[str]:
        return [*self.program, self.subcommand, *self.arguments]

    def direct_words(self) -> list[str]:
        """Without the shell that only looks for the launcher."""
        program = (str(locate(self.program)),) if self.program == _BY_LAUNCHER else self.program
        return replace(self, program=program).words

    def options(self) -> list[tuple[str, str]]:
        """Each option with its value, however that is attached. Any other word stands alone."""
        pairs, words = [], iter(self.arguments)
        for word in words:
            name, equals, value = word.partition("=")
            takes_next = word.startswith("--") and not equals
            pairs.append((name, next(words, "") if takes_next else value))
        return pairs

    def option(self, name: str) -> str | None:
        return dict(self.options()).get(name)

    def seconds(self, name: str) -> float | None:
        value = self.option(name) or ""
        return float(value) if value.replace(".", "", 1).isdecimal() else None

    def with_option(self, name: str, value: str) -> Self:
        if self.option(name) is None:
            return replace(self, arguments=(*self.arguments, name, value))
        if self.option(name) == value:
            return self
        pairs = [(key, value if key == name else old) for key, old in self.options()]
        return replace(self, arguments=tuple(word for pair in pairs for word in pair if word))

    def without_option(self, name: str) -> Self:
        pairs = [pair for pair in self.options() if pair[0] != name]
        return replace(self, arguments=tuple(word for pair in pairs for word in pair if word))

    def run_by(self, program: Program) -> Self:
        """The launcher's form finds the PATH's command too, and a teammate may need it."""
        return self if self.program == _BY_LAUNCHER else replace(self, program=program)


def this_program() -> Program:
    """The bare name if an agent will find it. Neither form holds a path of this machine."""
    return (NAME,) if is_on_path() or os.name == "nt" else _BY_LAUNCHER


def is_on_path() -> bool:
    script = _own_script()
    folders = os.get_exec_path()
    if script and sys.prefix != sys.base_prefix:  # an agent is not started in our environment
        folders = [folder for folder in folders if Path(folder) != script.parent]
    found = shutil.which(NAME, path=os.pathsep.join(folders))
    return bool(found and script and script.samefile(found))


def launcher_script() -> str:
    script = _own_script()
    command = shlex.join([str(script)] if script else [sys.executable, *AS_MODULE])
    return f'#!/bin/sh\n# Written by `axiom-tui init`.\nexec {command} "$@"\n'


def locate(program: Program) -> Path | None:
    """The file that the program starts."""
    name, launcher = program[0], Path(LAUNCHER).expanduser()
    if program == _BY_LAUNCHER:
        name = str(launcher) if launcher.is_file() else NAME
    found = shutil.which(name)
    return Path(found) if found else None


def is_this_installation(program: Program) -> bool:
    found, script = locate(program), _own_script()
    if found is None:
        return False
    if found == Path(LAUNCHER).expanduser():
        return found.read_bytes() == os.fsencode(launcher_script())
    if program[1:] == AS_MODULE:
        return Path(program[0]) == Path(sys.executable)
    return bool(script and script.samefile(found))


def split_command(command: object) -> list[str]:
    """No words for what is not a shell command."""
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []


def for_shell(words: Sequence[str]) -> str:
    return " ".join(map(_shell_word, words))


def for_powershell(invocation: Invocation) -> str:
    is_posix = invocation.program == _BY_LAUNCHER
    words = (replace(invocation, program=(NAME,)) if is_posix else invocation).words
    quoted = (word if shlex.quote(word) == word else _single_quoted(word) for word in words)
    return f"& {' '.join(quoted)}"


def axiom_arguments(words: Sequence[str]) -> list[str] | None:
    """What a command line passes to AXIOM itself, if that is what it runs."""
    for index, word in enumerate(words):
        is_package = "@codai/axiom" in word.replace("\\", "/")
        is_command = _stem(word) in ("axiom", "axiom-hook", "axiom-mcp")
        if is_package or (is_command and {"mcp", "gate"} & set(words[index + 1 : index + 3])):
            return list(words[index + 1 :])
    return None


def _own_script() -> Path | None:
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if found := shutil.which(NAME, path=sysconfig.get_path("scripts", scheme)):
            return Path(found)
    return None


def _stem(word: str) -> str:
    return PureWindowsPath(word).name.lower().removesuffix(".exe").removesuffix(".cmd")


def _shell_word(word: str) -> str:
    """A variable that a person put in must still be expanded. Windows has no single quotes."""
    quoted = shlex.quote(word)
    if quoted != word and (os.name == "nt" or _VARIABLE.fullmatch(word)):
        return f'"{word}"'
    return quoted


def _single_quoted(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"
