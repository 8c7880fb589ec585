"""Working out every change of `init` and `init --remove` before any is made."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from axiom_tui.agents.setup import runtime_data
from axiom_tui.agents.setup.catalogue import Agent
from axiom_tui.agents.setup.document import Source
from axiom_tui.agents.setup.part import Part, Site, read_file, read_source, source_of
from axiom_tui.agents.setup.program import this_program
from axiom_tui.agents.setup.receipt import FileReceipt, Receipt, load_receipt
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.store import Store


class Edit(NamedTuple):
    name: str
    target: Path
    """Where the name leads, through any links."""
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"


@dataclass
class Changes:
    receipt: Receipt
    """As it will be afterwards."""
    edits: list[Edit] = field(default_factory=list)
    makes_store: bool = False
    unmakes: list[str] = field(default_factory=list)
    """The parts of an unused store that go."""

    def __bool__(self) -> bool:
        return bool(self.edits or self.makes_store or self.unmakes)


class _File(NamedTuple):
    """One real file. Links can make it several agents' at once."""

    name: str
    target: Path
    key: str
    content: bytes | None
    parts: list[tuple[Part, Site]]

    def source(self) -> Source:
        return source_of(self.name, self.content)

    def is_wired(self) -> bool:
        source = self.source()
        return any(part.is_installed(source, site) for part, site in self.parts)


def site_of(root: Path, agent: Agent, replace_axiom: bool = False) -> Site:
    source = read_source(root, agent.server.file)
    if replace_axiom:
        agent.server.remove_rivals(source)
    # A namesake in the person's own file could take our place, and with it our permission.
    taken: list[str] = []
    with suppress(AxiomError, OSError):  # that file is not ours to mend, and `doctor` reports it
        taken += agent.personal_servers(root)
    return Site(root, this_program(), agent.server.name_in(source, taken))


def is_wired(root: Path, agent: Agent) -> bool:
    """Whether any of our entries is there."""
    return _mentions_us(root, agent) and any(file.is_wired() for file in _files(root, [agent]))


def _mentions_us(root: Path, agent: Agent) -> bool:
    """Parses nothing, so that a broken file of an agent that was never wired is in nobody's way."""
    contents = (read_file(root / part.file) for part in agent.parts)
    return any(re.search(rb"axiom[-_]tui", content or b"") for content in contents)


def rivals_of(root: Path, agents: Sequence[Agent]) -> list[str]:
    """AXIOM's own servers and hooks in these agents' files, in words."""
    found = (
        f"{rival} in {part.file}"
        for agent in agents
        for part in agent.parts
        for rival in part.rivals(read_source(root, part.file))
    )
    return list(dict.fromkeys(found))


def plan_wiring(store: Store, agents: Sequence[Agent], replace_axiom: bool) -> Changes:
    if store.root == Path.home().resolve():
        message = "Agents read your home folder's files in every project. Run `init` in one."
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    changes = Changes(load_receipt(store.tree), makes_store=not runtime_data.store_is_ready(store))
    receipt = changes.receipt
    for file in _files(store.root, agents, replace_axiom):
        source = file.source()
        replaces = replace_axiom and any(part.rivals(source) for part, _ in file.parts)
        if replaces:
            for part, _ in file.parts:
                part.remove_rivals(source)
        for part, site in file.parts:
            part.install(source, site)
        wired = source.text.encode()
        if wired == (file.content or b""):
            continue
        earlier = receipt.files.get(file.key)
        receipt.files[file.key] = FileReceipt(
            original=_unwired(file, earlier),
            written=sha256_hex(wired),
            replaced_axiom=replaces or bool(earlier and earlier.replaced_axiom),
        )
        changes.edits.append(Edit(file.name, file.target, file.content, wired))
        receipt.made_folders += _missing_folders(store.root, file.target, receipt.made_folders)
    changes.edits += _ignoring_runtime_data(store)
    missing = runtime_data.missing_from_store(store)
    receipt.made_in_store = sorted({*receipt.made_in_store, *missing})
    return changes


def plan_removal(store: Store, agents: Sequence[Agent], others: Sequence[Agent]) -> Changes:
    """`others` stay as they are. While one of them is wired, so does the store."""
    changes = Changes(load_receipt(store.tree))
    receipt = changes.receipt
    concerned = [
        agent
        for agent in agents
        if _mentions_us(store.root, agent)
        or any(part.file in receipt.files for part in agent.parts)
    ]
    for file in _files(store.root, concerned):
        text = _unwired(file, receipt.files.pop(file.key, None), removing=True)
        after = None if text is None else text.encode()
        if after != file.content:
            changes.edits.append(Edit(file.name, file.target, file.content, after))
    if not any(is_wired(store.root, agent) for agent in others):
        if runtime_data.store_is_unused(store):
            changes.unmakes = receipt.made_in_store
            changes.edits += _no_longer_ignoring(store)
        receipt.made_in_store = []
    return changes


def _files(root: Path, agents: Sequence[Agent], replace_axiom: bool = False) -> list[_File]:
    files: dict[Path, _File] = {}
    for agent in agents:
        site = site_of(root, agent, replace_axiom)
        for part in agent.parts:
            target = Path(os.path.realpath(root / part.file))
            if target not in files:
                key = receipt_key(root, target)
                files[target] = _File(part.file, target, key, read_file(target), [])
            files[target].parts.append((part, site))
    return list(files.values())


def receipt_key(root: Path, path: Path) -> str:
    """How the receipt names a path. It holds when the project is moved."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _unwired(file: _File, receipt: FileReceipt | None, removing: bool = False) -> str | None:
    """The file's text without us, and with every edit that people have made since."""
    if file.content is None:
        return None
    if receipt and receipt.written == sha256_hex(file.content):
        return receipt.original
    source = file.source()
    if not file.is_wired() and not (receipt and (removing or receipt.replaced_axiom)):
        return source.text
    original = Source(file.name, (receipt and receipt.original) or "")
    for part, site in reversed(file.parts):
        part.uninstall(source, site, original)
    if receipt and receipt.replaced_axiom:
        for part, _ in file.parts:
            part.restore_rivals(source, original)
    existed = receipt is not None and receipt.original is not None
    return source.text if existed or source.text.strip() not in ("", "{}") else None


def _missing_folders(root: Path, target: Path, known: list[str]) -> list[str]:
    missing = (receipt_key(root, folder) for folder in target.parents if not folder.exists())
    return [folder for folder in missing if folder not in known]


def _ignoring_runtime_data(store: Store) -> Iterator[Edit]:
    """A store without an ignore file gets one when it is made."""
    content = store.tree.read(layout.IGNORE_FILE)
    if content is None or runtime_data.IGNORE_BLOCK in content:
        return
    if runtime_data.runtime_data_not_ignored(store.root):
        after = runtime_data.IGNORE_BLOCK + content
        yield Edit(layout.IGNORE_FILE, store.root / layout.IGNORE_FILE, content, after)


def _no_longer_ignoring(store: Store) -> Iterator[Edit]:
    content = store.tree.read(layout.IGNORE_FILE)
    if content and runtime_data.IGNORE_BLOCK in content:
        after = content.replace(runtime_data.IGNORE_BLOCK, b"")
        yield Edit(layout.IGNORE_FILE, store.root / layout.IGNORE_FILE, content, after)
