"""Working out every change of `init` and `init --remove` before any is made."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from axiom_tui.agents.setup.agents import Agent
from axiom_tui.agents.setup.entries.base import (
    ConfigEntry,
    Setup,
    read_file,
    read_source,
    source_of,
)
from axiom_tui.agents.setup.entries.own_files import Launcher
from axiom_tui.agents.setup.formats.document import ConfigText
from axiom_tui.agents.setup.init import runtime_data
from axiom_tui.agents.setup.init.receipt import (
    FileReceipt,
    Receipt,
    load_receipt,
    load_user_receipt,
)
from axiom_tui.agents.setup.program import NAME, this_program
from axiom_tui.agents.setup.user_files import LAUNCHER, USER_RECEIPT, is_users, path_of
from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.store import Store

_Placed = tuple[ConfigEntry, Setup]


class ConfigEdit(NamedTuple):
    name: str
    target: Path
    """Where the name leads, through any links."""
    before: bytes | None
    after: bytes | None
    mode: int | None = None
    """For a new file."""
    purposes: tuple[str, ...] = ()

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"


@dataclass
class SetupChanges:
    receipt: Receipt
    """As it will be afterwards."""
    user_receipt: Receipt
    edits: list[ConfigEdit] = field(default_factory=list)
    makes_store: bool = False
    unmakes: list[str] = field(default_factory=list)
    """The parts of an unused store that go."""
    changes_receipts: bool = False
    kept_for: dict[str, list[str]] = field(default_factory=dict)
    """The user's files that stay as they are, each with the other projects that need it."""

    def __bool__(self) -> bool:
        return bool(self.edits or self.makes_store or self.unmakes or self.changes_receipts)

    def receipt_of(self, name: str) -> Receipt:
        return self.user_receipt if is_users(name) else self.receipt


class _File(NamedTuple):
    """One real file. Links can make it several agents' at once."""

    name: str
    target: Path
    key: str
    content: bytes | None
    parts: list[_Placed]

    def source(self) -> ConfigText:
        return source_of(self.name, self.content)

    def is_wired(self) -> bool:
        source = self.source()
        return any(part.is_installed(source, setup) for part, setup in self.parts)


def setup_of(root: Path, agent: Agent, replace_axiom: bool = False) -> Setup:
    source = read_source(root, agent.server.file)
    if replace_axiom:
        agent.server.remove_foreign_entries(source)
    # A namesake in the person's own file could take our place, and with it our permission.
    taken: list[str] = []
    with suppress(AxiomError, OSError):  # that file is not ours to mend, and `doctor` reports it
        taken += agent.personal_servers(root)
    return Setup(root, this_program(), agent.server.name_in(source, taken))


def hook_setup(root: Path) -> Setup:
    """For the parts that do not name the server."""
    return Setup(root, this_program(), "")


def is_wired(root: Path, agent: Agent) -> bool:
    """Whether any of our entries is there."""
    if not _mentions_us(root, agent.parts):
        return False
    return any(file.is_wired() for file in _files(root, _parts(root, [agent])))


def _mentions_us(root: Path, parts: Sequence[ConfigEntry]) -> bool:
    """Parses nothing, so that a broken file of an agent that was never wired is in nobody's way."""
    contents = (read_file(path_of(root, part.file)) for part in parts)
    return any(re.search(rb"axiom[-_]tui", content or b"") for content in contents)


def foreign_entries_of(root: Path, agents: Sequence[Agent]) -> list[str]:
    """AXIOM's own servers and hooks in these agents' files, in words."""
    found = (
        f"{foreign_entry} in {part.file}"
        for agent in agents
        for part in agent.parts
        for foreign_entry in part.foreign_entries(read_source(root, part.file))
    )
    return list(dict.fromkeys(found))


def plan_wiring(
    store: Store, agents: Sequence[Agent], replace_axiom: bool, user_settings: bool
) -> SetupChanges:
    root = store.root
    if root == Path.home().resolve():
        message = "Agents read your home folder's files in every project. Run `init` in one."
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    changes = SetupChanges(load_receipt(store.data), load_user_receipt())
    changes.makes_store = not runtime_data.store_is_ready(store)
    parts = _parts(root, agents, replace_axiom)
    if user_settings:
        parts += _user_parts(root, agents)
    if this_program() != (NAME,) or path_of(root, LAUNCHER).exists():
        parts.append(_launcher(root))
    for file in _files(root, parts):
        _plan_file(root, changes, file, replace_axiom and not is_users(file.name))
    changes.edits += _ignoring_runtime_data(store)

    receipt, names = changes.receipt, {agent.name for agent in agents}
    receipt.wired_at = str(root)
    missing = runtime_data.missing_from_store(store)
    receipt.made_in_store = sorted({*receipt.made_in_store, *missing})
    others = set(receipt.without_user_settings) - names
    receipt.without_user_settings = sorted(others if user_settings else others | names)
    receipts = load_receipt(store.data), load_user_receipt()
    changes.changes_receipts = receipts != (receipt, changes.user_receipt)
    return changes


def _plan_file(root: Path, changes: SetupChanges, file: _File, replace_axiom: bool) -> None:
    receipt, source = changes.receipt_of(file.name), file.source()
    if is_users(file.name):
        others = set(receipt.needed_by.get(file.name, [])) - {changes.receipt.wired_at}
        receipt.needed_by[file.name] = sorted({*others, str(root)})
        own_folders = _missing_folders(root, USER_RECEIPT, path_of(root, USER_RECEIPT), receipt)
        receipt.made_folders += own_folders
    replaces = replace_axiom and any(part.foreign_entries(source) for part, _ in file.parts)
    if replaces:
        for part, _ in file.parts:
            part.remove_foreign_entries(source)
    for part, setup in file.parts:
        part.install(source, setup)
    wired = source.text.encode()
    if wired == (file.content or b""):
        return
    earlier = receipt.files.get(file.key)
    receipt.files[file.key] = FileReceipt(
        original=_unwired(file, earlier),
        written=sha256_hex(wired),
        replaced_axiom=replaces or bool(earlier and earlier.replaced_axiom),
    )
    purposes = [part.purpose for part, _ in file.parts] + ["without AXIOM's entries"] * replaces
    mode, named = file.parts[0][0].mode, tuple(filter(None, dict.fromkeys(purposes)))
    changes.edits.append(ConfigEdit(file.name, file.target, file.content, wired, mode, named))
    receipt.made_folders += _missing_folders(root, file.name, file.target, receipt)


def plan_removal(store: Store, agents: Sequence[Agent], others: Sequence[Agent]) -> SetupChanges:
    """`others` stay as they are. While one of them is wired, so does the store."""
    root, changes = store.root, SetupChanges(load_receipt(store.data), load_user_receipt())
    receipt = changes.receipt
    concerned = [
        agent
        for agent in agents
        if _mentions_us(root, agent.parts)
        or any(part.file in receipt.files for part in agent.parts)
    ]
    is_last = not any(is_wired(root, agent) for agent in others)
    user_parts = _user_parts(root, [each for each in agents if _mentions_us(root, each.user_parts)])
    user_parts += [_launcher(root)] if is_last else []
    for name in dict.fromkeys(part.file for part, _ in user_parts):
        _release(root, changes, name)
    unneeded = [(part, setup) for part, setup in user_parts if part.file not in changes.kept_for]
    for file in _files(root, _parts(root, concerned) + unneeded):
        earlier = changes.receipt_of(file.name).files.pop(file.key, None)
        text = _unwired(file, earlier, removing=True)
        after = None if text is None else text.encode()
        if after != file.content:
            changes.edits.append(ConfigEdit(file.name, file.target, file.content, after))
    changes.changes_receipts = changes.user_receipt != load_user_receipt()
    removed = {agent.name for agent in agents}
    receipt.without_user_settings = sorted(set(receipt.without_user_settings) - removed)
    if is_last:
        if runtime_data.store_is_unused(store):
            changes.unmakes = receipt.made_in_store
            changes.edits += _no_longer_ignoring(store)
        receipt.made_in_store, receipt.wired_at = [], None
    return changes


def _release(root: Path, changes: SetupChanges, name: str) -> None:
    """This project no longer needs the user's file, but others may."""
    needed_by = changes.user_receipt.needed_by
    own = (str(root), changes.receipt.wired_at)
    others = [each for each in needed_by.pop(name, []) if each not in own]
    if wired := [each for each in others if each in wired_projects(each)]:
        needed_by[name] = changes.kept_for[name] = wired
    elif moved := [each for each in others if not os.path.isdir(each)]:
        changes.kept_for[name] = moved


def _parts(root: Path, agents: Sequence[Agent], replace_axiom: bool = False) -> list[_Placed]:
    setups = [(agent, setup_of(root, agent, replace_axiom)) for agent in agents]
    return [(part, setup) for agent, setup in setups for part in agent.parts]


def _user_parts(root: Path, agents: Sequence[Agent]) -> list[_Placed]:
    return [(part, hook_setup(root)) for agent in agents for part in agent.user_parts]


def _launcher(root: Path) -> _Placed:
    return Launcher(LAUNCHER), hook_setup(root)


def _files(root: Path, parts: list[_Placed]) -> list[_File]:
    files: dict[Path, _File] = {}
    for part, setup in parts:
        target = Path(os.path.realpath(path_of(root, part.file)))
        if target not in files:
            key = receipt_key(root, part.file, target)
            files[target] = _File(part.file, target, key, read_file(target), [])
        files[target].parts.append((part, setup))
    return list(files.values())


def receipt_key(root: Path, name: str, path: Path) -> str:
    """How a receipt names the file `name` or a folder above it. It holds if the project moves."""
    is_projects = not is_users(name) and path.is_relative_to(root)
    return (path.relative_to(root) if is_projects else path).as_posix()


def _unwired(file: _File, receipt: FileReceipt | None, removing: bool = False) -> str | None:
    """The file's text without us, and with every edit that people have made since."""
    if file.content is None:
        return None
    if receipt and receipt.written == sha256_hex(file.content):
        return receipt.original
    source = file.source()
    if not file.is_wired() and not (receipt and (removing or receipt.replaced_axiom)):
        return source.text
    original = ConfigText(file.name, (receipt and receipt.original) or "")
    for part, setup in reversed(file.parts):
        part.uninstall(source, setup, original)
    if receipt and receipt.replaced_axiom:
        for part, _ in file.parts:
            part.restore_foreign_entries(source, original)
    existed = receipt is not None and receipt.original is not None
    return source.text if existed or source.text.strip() not in ("", "{}") else None


def _missing_folders(root: Path, name: str, target: Path, receipt: Receipt) -> list[str]:
    folders = Path(os.path.realpath(target)).parents
    missing = (receipt_key(root, name, folder) for folder in folders if not folder.exists())
    return [folder for folder in missing if folder not in receipt.made_folders]


def _ignoring_runtime_data(store: Store) -> Iterator[ConfigEdit]:
    """A store without an ignore file gets one when it is made."""
    content = store.tree.read(layout.IGNORE_FILE)
    if content is None or runtime_data.IGNORE_BLOCK in content:
        return
    if runtime_data.runtime_data_not_ignored(store.root):
        after = runtime_data.IGNORE_BLOCK + content
        yield ConfigEdit(layout.IGNORE_FILE, store.root / layout.IGNORE_FILE, content, after)


def _no_longer_ignoring(store: Store) -> Iterator[ConfigEdit]:
    content = store.tree.read(layout.IGNORE_FILE)
    if content and runtime_data.IGNORE_BLOCK in content:
        after = content.replace(runtime_data.IGNORE_BLOCK, b"")
        yield ConfigEdit(layout.IGNORE_FILE, store.root / layout.IGNORE_FILE, content, after)
