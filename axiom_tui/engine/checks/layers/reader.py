"""Reading one layer with all that it extends. A pack is only JSON: nothing is run or fetched."""

import os
import re
from pathlib import Path
from typing import Any

from axiom_tui.engine.checks.layers.sections import NEWEST_VERSION, PRESETS, Config, not_understood
from axiom_tui.engine.checks.profiles import needs_correcting
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.limits import MIB
from axiom_tui.store.policy_files import GATE_PROFILE, may_exist, users_folder

MAX_EXTENDS_DEPTH = 8
MAX_POLICY_BYTES = 4 * MIB

_PACK_FILE = "axiom-pack.json"
_TRUSTED_SCOPE = "@codai/"
_PACK = re.compile(r"(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)(?:@sha256:(?P<pin>[0-9a-fA-F]{64}))?")
_SECTIONS = {"gate", "checks", "extends", "allowNpmPacks"}


class Trail:
    """What the reading of the layers came across. It is kept even if that fails."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self.files: list[Path] = []
        """Those that were read or looked for, as they were named and by their real paths."""
        self.warnings: list[str] = []

    def name_of(self, path: Path) -> str:
        if self.root and path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return str(path)

    def read(self, path: Path) -> bytes | None:
        """None only if the file is absent: skipping one that cannot be read would drop rules."""
        self.files += {path, _real(path)}
        if not may_exist(str(path)):
            return None
        try:
            if path.stat().st_size > MAX_POLICY_BYTES:
                cause = f"it is over {MAX_POLICY_BYTES // MIB} MiB"
            elif path.is_file():
                return path.read_bytes()
            else:
                cause = "it is not a regular file"
        except OSError as error:
            cause = error.strerror or str(error)
        name = self.name_of(path)
        message = f"{name} cannot be read, so its rules are unknown: {cause}. Correct the file."
        raise AxiomError(Code.INVALID_PROFILE, message, name)


class LayerReader:
    def __init__(self, file: Path, trail: Trail, project: Path | None = None) -> None:
        """`project` is the root that the file belongs to, if it belongs to one."""
        self.extended: list[str] = []
        self._file = file
        self._trail = trail
        self._project = project
        self._homes = [project] if project else [_real(file).parent, *filter(None, [trail.root])]
        self._allows_any_pack = False
        # Files that extend the same files would otherwise be read an exponential number of times.
        self._merged: dict[tuple[Path, str], Config] = {}

    def read(self) -> Config | None:
        data = self._trail.read(self._file)
        if data is None:
            return None
        if self._project and not self._is_in_reach(self._file):
            name = self._trail.name_of(self._file)
            message = f"{name} cannot be read: it leads out of the project. Put the file there."
            raise AxiomError(Code.INVALID_PROFILE, message, name)
        config = self._parse(self._file, data)
        self._allows_any_pack = config.allow_npm_packs
        return self._merge(self._file, config, depth=0)

    def _merge(self, path: Path, config: Config, depth: int) -> Config:
        """The file's own sections on top of everything it extends, in order."""
        merged = Config()
        for entry in config.extends:
            merged = merged.under(self._extended(entry, path, depth + 1))
        return merged.under(config)

    def _extended(self, entry: str, source: Path, depth: int) -> Config:
        if entry not in self.extended:
            self.extended.append(entry)
        if entry in PRESETS:
            return Config.model_validate(PRESETS[entry])
        if depth > MAX_EXTENDS_DEPTH:
            problem = (
                f"leads in a circle or over {MAX_EXTENDS_DEPTH} files deep. Shorten the chain."
            )
            raise self._bad_entry(entry, source, problem)
        path, pin = self._locate(entry, source)
        if (path, pin) not in self._merged:
            data = self._trail.read(path)
            if data is None:
                problem = f"is not at {self._trail.name_of(path)}. Add it or remove the entry."
                raise self._bad_entry(entry, source, problem)
            if pin and pin != sha256_hex(data):
                problem = (
                    f"now has the hash {sha256_hex(data)}. Read {self._trail.name_of(path)}, "
                    "then change the pin or install the pinned version."
                )
                raise self._bad_entry(entry, source, problem)
            self._merged[path, pin] = self._merge(path, self._parse(path, data), depth)
        return self._merged[path, pin]

    def _locate(self, entry: str, source: Path) -> tuple[Path, str]:
        """The file that an entry names, and the hash that it must have."""
        if entry.startswith("axiom:"):
            raise self._bad_entry(entry, source, f"is no preset. Use one of {', '.join(PRESETS)}.")
        if entry.startswith((".", "/")) or os.path.isabs(entry):
            path = Path(os.path.normpath(_real(source).parent / entry))
            if "\0" in entry or not self._is_in_reach(path):
                own = "" if self._project else ", this layer's own folder"
                problem = f"is not inside the project{own} or ~/.axiom. Copy the file there."
                raise self._bad_entry(entry, source, problem)
            return path, ""
        pack = _PACK.fullmatch(entry)
        if pack is None:
            problem = "is neither a path that starts with ./ nor NAME or NAME@sha256:HEX."
            raise self._bad_entry(entry, source, problem)
        if not (self._allows_any_pack or entry.startswith(_TRUSTED_SCOPE)):
            problem = (
                f"reads as an npm pack outside {_TRUSTED_SCOPE}. Start a file's path with ./, or "
                f'set "allowNpmPacks": true in {self._trail.name_of(self._file)}.'
            )
            raise self._bad_entry(entry, source, problem)
        return self._file_of_pack(pack["name"], source), (pack["pin"] or "").lower()

    def _file_of_pack(self, name: str, source: Path) -> Path:
        for folder in (each for home in self._homes for each in (home, *home.parents)):
            package = folder / "node_modules" / name
            if (data := self._trail.read(package / "package.json")) is not None:
                break
        else:
            problem = "is an npm pack that is not installed. Install the project's packages."
            raise self._bad_entry(name, source, problem)
        about = parse_json(
            data, Code.INVALID_PROFILE, self._trail.name_of(package / "package.json")
        )
        match about:
            case {"exports": {"./axiom-pack.json": str(file)}}:
                pass
            case {"axiomPack": str(file)} if not os.path.lexists(package / _PACK_FILE):
                pass
            case _:
                file = _PACK_FILE
        if "\0" in file or not _real(package / file).is_relative_to(_real(package)):
            raise self._bad_entry(name, source, "names a file outside its own package.")
        return Path(os.path.normpath(package / file))

    def _is_in_reach(self, path: Path) -> bool:
        folders = [*self._homes, Path(users_folder())]
        return any(_real(path).is_relative_to(_real(folder)) for folder in folders)

    def _parse(self, path: Path, data: bytes) -> Config:
        name = self._trail.name_of(path)
        try:
            document = parse_json(data, Code.INVALID_PROFILE, name)
        except AxiomError as error:
            raise needs_correcting(error, name) from error
        # A newer file may have another shape, so its version is read first.
        if _is_too_new(document):
            message = (
                f"{name} is newer than version {NEWEST_VERSION}. Upgrade axiom-tui to read it."
            )
            raise AxiomError(Code.PROFILE_VERSION, message, name)
        if path == self._file and self._is_all_gate(document):
            document = {"gate": document}
        try:
            config = Config.from_wire(document, Code.INVALID_PROFILE, name)
        except AxiomError as error:
            raise needs_correcting(error, name) from error
        self._trail.warnings += [f"{name}: {each}" for each in not_understood(config)]
        return config

    def _is_all_gate(self, document: Any) -> bool:
        """The older shape, which the user's and the organisation's `axiom.json` may have too."""
        if self._file.name == GATE_PROFILE:
            return True
        return not self._project and isinstance(document, dict) and _SECTIONS.isdisjoint(document)

    def _bad_entry(self, entry: str, source: Path, problem: str) -> AxiomError:
        name = self._trail.name_of(source)
        return AxiomError(Code.INVALID_PROFILE, f"{name} extends {entry}, which {problem}", name)


def _is_too_new(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    version = document.get("version")
    return (isinstance(version, int) and version > NEWEST_VERSION) or _is_too_new(
        document.get("gate")
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
