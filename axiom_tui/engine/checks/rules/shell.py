"""Reading a POSIX shell script far enough to tell its commands, and the files that they name.

Nothing is run, so a variable, an alias or another program's own writes stay unknown.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

_DEEPEST = 8
_TOKEN = re.compile(
    r"""
      (?P<gap>      [ \t\r]+ | \\\n | \#[^\n]* )
    | (?P<end>      \n | ; | && | \|\|? | &(?!>) | [()] )
    | (?P<redirect> (?:\d*|&) (?: <<< | <<-? | >>? [&|]? | <[&>]? ) )
    | (?P<word>     (?: '[^']*+' | "(?:[^"\\]|\\.)*+" | `[^`]*+` | \\.
                      | \$\( (?: [^()] | \([^()]*+\) )*+ \) | [^ \t\r\n;&|()<>] )++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.DOTALL)
_SUBSTITUTION = re.compile(
    r"""\\.|(?P<quote>["'])|`(?P<old>[^`]*)`|\$\((?P<new>(?:[^()]|\([^()]*+\))*+)\)""", re.DOTALL
)
_ASSIGNMENT = re.compile(r"\w+=")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "pwsh", "powershell")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "{", "!")
# Programs that run the rest of their arguments, each with its options that take a value.
_RUNNERS = {
    "sudo": ("-u", "-g"),
    "env": ("-u",),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P"),
    **dict.fromkeys(("command", "exec", "nohup", "time", "setsid", *_KEYWORDS), ()),
}
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_WRITE_EVERY_OPERAND = ("rm", "rmdir", "unlink", "shred", "touch", "tee", "truncate")


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    """Without quotes. The first is the program's base name, and git's own options are left out."""
    outputs: list[str] = field(default_factory=list)
    """Where its output is redirected."""
    input: str = ""
    folder: str | None = ""
    """Where it runs, from the script's own folder. None if that cannot be told."""

    @property
    def text(self) -> str:
        """The spaces inside a word are not those between words."""
        return " ".join(re.sub(r"\s", "\xa0", word) for word in self.words)


def commands_in(script: str, folder: str | None = "", depth: int = 0) -> Iterator[Command]:
    """Also those in `$(…)`, and in a script that is given to another shell."""
    outer_folders = []
    for part in _parts_of(script) if depth < _DEEPEST else ():
        if part == "(":
            outer_folders.append(folder)
        elif part == ")":
            folder = outer_folders.pop() if outer_folders else folder
        elif isinstance(part, Command):
            inner = [each for word in part.words for each in _substitutions(word)]
            part.words, part.folder = _from_the_program(list(map(_unquoted, part.words))), folder
            _drop_git_options(part)
            yield part
            for each in (*inner, *_scripts_run_by(part)):
                yield from commands_in(each, folder, depth + 1)
            if part.words[:1] in (["cd"], ["pushd"], ["popd"]):
                folder = _moved(folder, next(iter(_operands(part.words[1:])), "$OLDPWD"))


def files_written_by(command: Command) -> Iterator[str]:
    """From the script's own folder. They may be globs."""
    for name in (*command.outputs, *_named_as_written(command.words)):
        if name and (path := _moved(command.folder, name)) and not path.startswith("/dev/"):
            yield path


def _parts_of(script: str) -> Iterator[Command | str]:
    """Simple commands with their words still quoted, and the parentheses around them."""
    line: list[Command | str] = []
    command, redirect, position = Command(), "", 0
    documents: list[tuple[Command, str]] = []
    script += "\n"
    while token := _TOKEN.match(script, position):
        position, text = token.end(), token[0]
        if token.lastgroup == "redirect":
            redirect = text.lstrip("0123456789")
        elif token.lastgroup == "word":
            if redirect in ("<<", "<<-"):
                documents.append((command, _unquoted(text)))
            else:
                _add_word(command, text, redirect)
            redirect = ""
        elif token.lastgroup == "end":
            line += [command, text] if command.words or command.outputs else [text]
            command, redirect = Command(), ""
        if text == "\n":
            for reader, mark in documents:
                end = re.compile(rf"(?m)^\t*{re.escape(mark)}\r?$|\Z").search(script, position)
                assert end is not None
                reader.input, position = script[position : end.start()], end.end()
            yield from line
            line, documents = [], []
    yield from (*line, command)


def _add_word(command: Command, word: str, redirect: str) -> None:
    if not redirect:
        command.words.append(word)
    elif redirect == "<<<":
        command.input = _unquoted(word)
    elif ">" in redirect and not (redirect.endswith("&") and (word.isdigit() or word == "-")):
        command.outputs.append(_unquoted(word))


def _unquoted(word: str) -> str:
    def inside(found: re.Match[str]) -> str:
        return found[1] or re.sub(r'\\(["\\$`])', r"\1", found[2] or "") or found[3] or ""

    return _QUOTED.sub(inside, word)


def _substitutions(word: str) -> Iterator[str]:
    quote = ""
    for found in _SUBSTITUTION.finditer(word):
        if found["quote"] and quote in ("", found["quote"]):
            quote = "" if quote else found["quote"]
        elif quote != "'" and (script := found["old"] or found["new"]):
            yield script


def _from_the_program(words: list[str]) -> list[str]:
    takes_a_value: tuple[str, ...] = ()
    is_value = False
    for position, word in enumerate(words):
        name = os.path.basename(word).removesuffix(".exe")
        if is_value or _ASSIGNMENT.match(word) or (position and re.match(r"-|\d", word)):
            is_value = not is_value and word in takes_a_value
        elif name in _RUNNERS:
            takes_a_value = _RUNNERS[name]
        else:
            return [name, *words[position + 1 :]]
    return []


def _drop_git_options(command: Command) -> None:
    words = command.words
    while words[:1] == ["git"] and len(words) > 2 and words[1].startswith("-"):
        if words[1] == "-C":
            command.folder = _moved(command.folder, words[2])
        del words[1 : 3 if words[1] in _GIT_OPTIONS_WITH_VALUE else 2]


def _scripts_run_by(command: Command) -> list[str]:
    program, *arguments = command.words or [""]
    if program == "eval":
        return [" ".join(arguments)]
    if program not in _SHELLS:
        return []
    for option, script in pairwise(arguments):
        if re.fullmatch(r"-[a-z]*c|-Command", option):
            return [script]
    return [command.input]


def _moved(folder: str | None, name: str) -> str | None:
    name = os.path.expanduser(re.sub(r"^\$(?:HOME|\{HOME\})(?=/|$)", "~", name))
    if re.search(r"[$`\0]|\{\}", name) or name == "-":
        return None
    if os.path.isabs(name):
        return name
    return None if folder is None else os.path.join(folder, name)


def _operands(arguments: list[str], with_value: tuple[str, ...] = ()) -> list[str]:
    before = list(takewhile(lambda word: word != "--", arguments))
    operands = [
        word
        for previous, word in zip(["", *before], before, strict=False)
        if not word.startswith("-") and previous not in with_value
    ]
    return operands + arguments[len(before) + 1 :]


def _named_as_written(words: list[str]) -> list[str]:
    match words:
        case ["git", "rm" | "restore", *rest] if {"--cached", "--staged"}.isdisjoint(rest):
            return _operands(rest, ("-s", "--source"))
        case ["git", "checkout", *rest] if "--" in rest:
            return rest[rest.index("--") + 1 :]
        case ["mv", *rest] | ["git", "mv", *rest]:
            return _operands(rest)
        case ["cp" | "ln" | "install", *rest]:
            operands = _operands(rest, ("-m", "-o", "-g"))
            if "-t" in rest[:-1]:
                return [rest[rest.index("-t") + 1]]
            return operands[-1:] if len(operands) > 1 else []
        case ["sed" | "perl", *rest] if any(re.match(r"-[nprEsz0]*i|--in-", each) for each in rest):
            script_options = tuple(filter(re.compile(r"-[a-z]*e$|-f$|--expression$").match, rest))
            operands = [each for each in _operands(rest, script_options) if each]
            return operands if script_options else operands[1:]
        case ["dd", *rest]:
            return [each.removeprefix("of=") for each in rest if each.startswith("of=")]
        case [program, *rest] if program in _WRITE_EVERY_OPERAND:
            takes_a_value = ("-s", "-r", "-d", "-t") if program in ("touch", "truncate") else ()
            return _operands(rest, takes_a_value)
    return []
