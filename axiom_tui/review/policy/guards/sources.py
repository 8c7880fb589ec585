"""The files that a guard runs or may load, as far as that can be known without running it."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from axiom_tui.engine.checks.layers.stack import policy_paths
from axiom_tui.engine.checks.predicates.guard import External
from axiom_tui.model.digests import fingerprint, sha256_hex
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.model.paths import parents_of
from axiom_tui.review.policy.guards.command import NODE_SUFFIXES, SCRIPTS, Command, real_path
from axiom_tui.store import layout

Read = Callable[[], bytes | None]

_PACKAGE = "package.json"
_MODULES = "node_modules"
_LOADING_KEYS = ("name", "type", "main", "imports", "exports")
_CODE_SUFFIXES = (*NODE_SUFFIXES, ".ts", ".mts", ".cts", ".node", ".ps1", ".psm1", ".py", ".sh")
_SPECIFIER = re.compile(rb"""\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n\0]{1,1000})["'`]""")
_ENDINGS = ("", ".js", ".json", ".node", "/index.js", f"/{_PACKAGE}")
_MOST_LINKS = 40


class Sources:
    def __init__(self, root: Path, guard: External, command: Command) -> None:
        self._root = root
        self._watched: set[str] = set()
        """Files and folders of the project, case-folded, whether or not they exist."""
        self._packages: set[str] = set()
        """Each `package.json` of which only the rules for loading count."""
        self._code: set[Path] = set()
        for path in (SCRIPTS, layout.CONFIG, layout.PROFILES, *policy_paths(root)):
            self._watch(root / path)
        self._add_scripts()
        programs = [command.named, *map(Path, command.interpreter[:1])]
        # An interpreter on the allowlist finds its script among the arguments.
        words = [] if command.interpreter else guard.args
        arguments = [root / part for word in words for part in {word, word.partition("=")[2]}]
        self._add_with_imports([*programs, *arguments])
        self.hashes = dict(self._hashes())
        """Of the project's files of code, by path."""
        self.fingerprint = fingerprint(*map(str, command.words([])), *self._states())

    def are_changed_by(self, path: str, old: Read, new: Read) -> bool:
        name = path.casefold()
        if not self._watched.isdisjoint([name, *parents_of(name)]):
            return True
        if name in self._packages:
            return _loading_rules(old()) != _loading_rules(new())
        # A folder on the way can turn into a link.
        return any(each.startswith(f"{name}/") for each in self._watched)

    def _relative(self, path: Path) -> str | None:
        return path.relative_to(self._root).as_posix() if self._root in path.parents else None

    def _watch(self, path: Path) -> None:
        for each in _trail(path):
            if name := self._relative(each):
                self._watched.add(name.casefold())

    def _add_scripts(self) -> None:
        for folder, folders, files in os.walk(real_path(self._root / SCRIPTS)):
            for path in (Path(folder, name) for name in [*folders, *files]):
                if os.path.islink(path):
                    self._watch(path)
                if path.suffix.lower() in _CODE_SUFFIXES or path.name == _PACKAGE:
                    self._code.add(real_path(path))
            folders[:] = [name for name in folders if name != _MODULES]

    def _add_with_imports(self, paths: list[Path]) -> None:
        seen: set[Path] = set()
        while paths:
            path = paths.pop()
            if os.path.isdir(path):
                continue
            self._watch(path)
            file = real_path(path)
            if file in seen or not os.path.isfile(file):
                continue
            seen.add(file)
            self._code.add(file)
            if file.suffix.lower() in NODE_SUFFIXES:
                paths += self._imports_of(file)

    def _imports_of(self, file: Path) -> Iterator[Path]:
        specifiers = set(map(os.fsdecode, _SPECIFIER.findall(_content(file) or b"")))
        relative = {each for each in specifiers if each.startswith((".", "/"))}
        for specifier in relative:
            yield from (file.parent / f"{specifier}{ending}" for ending in _ENDINGS)
        for folder in (each for each in file.parents if each.is_relative_to(self._root)):
            yield from self._follow_package(folder, specifiers - relative)

    def _follow_package(self, folder: Path, specifiers: set[str]) -> Iterator[Path]:
        """What Node may find for these names in one of the folders above a script."""
        package = folder / _PACKAGE
        self._packages.add(package.relative_to(self._root).as_posix().casefold())
        if os.path.islink(package):
            self._watch(package)
        self._watch(folder / _MODULES)
        rules = _loading_rules(_content(package))
        for specifier in specifiers:
            name = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
            self._watch(folder / _MODULES / name)  # in a monorepo, it is a link to the source
            key = "imports" if name.startswith("#") else "exports"
            if key == "imports" or name == rules.get("name"):
                for target in _texts_in(rules.get(key)):
                    pattern_folder = target.partition("*")[0].rpartition("/")[0]
                    self._watch(folder / (pattern_folder if "*" in target else target))
                    yield folder / target

    def _hashes(self) -> Iterator[tuple[str, str]]:
        packages = [self._root / name for name in self._packages]
        for file in sorted([*self._code, *packages]):
            if (name := self._relative(file)) and (content := _content(file)) is not None:
                yield name, sha256_hex(content)

    def _states(self) -> Iterator[str]:
        for name in sorted(self._packages):
            yield json.dumps([name, _loading_rules(_content(self._root / name))])
        for file in sorted(self._code):
            yield str(file)
            yield self.hashes.get(self._relative(file) or "") or _status(file)


def _trail(path: Path) -> Iterator[Path]:
    """Each link on the way to a file, and then the file."""
    reached, ahead, links = Path(), list(path.parts), 0
    while ahead and links < _MOST_LINKS:
        part = ahead.pop(0)
        step = reached.parent if part == ".." else reached / part
        if os.path.islink(step):
            yield step
            ahead[:0], links = Path(os.readlink(step)).parts, links + 1
        else:
            reached = step
    yield reached


def _content(file: Path) -> bytes | None:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
            return file.read_bytes()
    return None


def _status(file: Path) -> str:
    with suppress(OSError):
        status = file.stat()
        return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
    return "absent"


def _loading_rules(package: bytes | None) -> dict[str, Any]:
    """As text where the order of keys counts. Adding a dependency changes none of them."""
    if not package:
        return {}
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(package), dict):
            rules = {key: document[key] for key in _LOADING_KEYS if key in document}
            return rules | {"order": json.dumps(rules)} if rules else {}
    return {"unreadable": sha256_hex(package)}


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and "\0" not in value:
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(each)
