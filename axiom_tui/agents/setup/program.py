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

NAME = "axiom-tui"
# Without -P, a folder `axiom_tui` in the project would be run in our place.
_AS_MODULE = ("-P", "-m", "axiom_tui")
_VARIABLE = re.compile(r"\$(\w+|\{\w+\})[\w./-]*")

Program = tuple[str, ...]


@dataclass(frozen=True)
class Invocation:
    """A command line that runs one of our verbs, by the look of it."""

    program: Program
    verb: str
    arguments: tuple[str, ...] = ()

    @classmethod
    def of(cls, words: Sequence[str], verb: str) -> Self | None:
        if words and _stem(words[0]) == NAME:
            length = 1
        elif tuple(words[1:4]) == _AS_MODULE:
            length = 4
        else:
            return None
        if list(words[length : length + 1]) != [verb]:
            return None
        return cls(tuple(words[:length]), verb, tuple(words[length + 1 :]))

    @property
    def words(self) -> list[str]:
        return [*self.program, self.verb, *self.arguments]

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

    def run_by(self, program: Program) -> Self:
        """Any name that leads to this installation is as good as another."""
        return self if is_this_installation(self.program) else replace(self, program=program)


def this_program() -> Program:
    """The bare name if an agent will find it, else a whole path."""
    script = _own_script()
    if script is None:
        return (Path(sys.executable).as_posix(), *_AS_MODULE)
    folders = os.get_exec_path()
    if sys.prefix != sys.base_prefix:  # an agent is not started in our virtual environment
        folders = [folder for folder in folders if Path(folder) != script.parent]
    found = shutil.which(NAME, path=os.pathsep.join(folders))
    return (NAME,) if found and script.samefile(found) else (script.as_posix(),)


def is_this_installation(program: Program) -> bool:
    if len(program) > 1:
        return Path(program[0]) == Path(sys.executable)
    found, script = shutil.which(program[0]), _own_script()
    return bool(found and script and script.samefile(found))


def split_command(command: object) -> list[str]:
    """No words for what is not a shell command."""
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []


def for_shell(words: Sequence[str]) -> str:
    return " ".join(map(_shell_word, words))


def for_powershell(words: Sequence[str]) -> str:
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
