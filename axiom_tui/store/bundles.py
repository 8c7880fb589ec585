"""Bundles and their contents. AXIOM's are in `.axiom/`, and we keep a copy of each."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from axiom_tui.model import clock
from axiom_tui.model.digests import PREFIX, sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES
from axiom_tui.store import layout
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.copies import Copies
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.db.connection import Database
from axiom_tui.store.fs.atomic import publish, temporary_beside

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Artifact, Bundle
    from axiom_tui.model.report import CheckReport

SIGNED = "signed"
"""The property that changes whenever a stored plan's signatures do."""
# Each holds the whole manifest, so a flood of them would make a bundle too large to read.
_MOST_GATHERED_SIGNATURES = 32


class Bundles:
    def __init__(self, data: DataDir, database: Database, copies: Copies) -> None:
        self._data = data
        self._tree = data.project
        self._database = database
        self._copies = copies

    def listing(self) -> dict[str, int]:
        """Each digest in `.axiom/` with its file's inode, which sealing it again changes."""
        return layout.document_digests(self._tree.entries(layout.MANIFESTS))

    def kept_at(self, digest: str) -> str | None:
        rows = self._database.query("SELECT kept_at FROM bundles WHERE digest = ?", digest)
        return rows[0][0] if rows else None

    def is_stored(self, digest: str) -> bool:
        return bool(self._tree.stat_key(_file_of(digest)) or self.kept_at(digest))

    def load(self, digest: str) -> Bundle:
        """The verified bundle with this digest. A tampered file is an error."""
        data = self._tree.read(_file_of(digest), MAX_DOCUMENT_BYTES)
        if not data:  # a power cut can leave it empty
            data = self._kept(digest) or data
        if data is None:
            message = f"No plan has the digest {short(digest)}. `axiom-tui list` shows them all."
            raise AxiomError(Code.NOT_FOUND, message)
        return _parsed_as(digest, data)

    def find(self, digest: str) -> Bundle | None:
        """The bundle, unless there is no sound one."""
        with suppress(AxiomError, OSError):
            return self.load(digest)
        with suppress(AxiomError):
            return _parsed_as(digest, self._kept(digest) or b"")
        return None

    def keep(self, digest: str, document: bytes, kept_at: str | None = None) -> None:
        import zstandard  # not at start-up

        sql = "INSERT OR REPLACE INTO bundles VALUES (?, ?, ?)"
        packed = zstandard.compress(document, level=1)
        self._database.write(sql, digest, kept_at or clock.now(), packed)

    def with_signatures(self, bundle: Bundle) -> Bundle:
        """With the stored ones too. The digest does not cover them, so copies can differ."""
        envelopes = self.signatures(bundle.manifest_digest)
        envelopes += [each for each in bundle.signatures or () if each not in envelopes]
        return bundle.model_copy(update={"signatures": envelopes}) if envelopes else bundle

    def signatures(self, digest: str) -> list[dict[str, Any]]:
        """Those of AXIOM's file and of our copy. None has been verified."""
        kept, published = self._kept(digest), None
        with suppress(AxiomError, OSError):
            published = self._tree.read(_file_of(digest), MAX_DOCUMENT_BYTES)
        envelopes = _signatures_in(digest, kept)
        others = [] if published == kept else _signatures_in(digest, published)
        return envelopes + [each for each in others if each not in envelopes]

    def add_signatures(self, bundle: Bundle) -> None:
        """Let the stored plan with this digest, if there is one, have these signatures too."""
        digest = bundle.manifest_digest
        if not bundle.signatures or not self._database.on_disk:
            return
        with self._database.transaction(durable=True):
            stored, known = self.find(digest), self.signatures(digest)
            room = max(_MOST_GATHERED_SIGNATURES - len(known), 0)
            known += [each for each in bundle.signatures if each not in known][:room]
            if stored and known != _signatures_in(digest, self._kept(digest)):
                self.set_signatures(stored, known)

    def set_signatures(self, bundle: Bundle, envelopes: list[dict[str, Any]]) -> None:
        """The plan keeps its time, by which the inbox is ordered and a new submission is told."""
        digest = bundle.manifest_digest
        document = bundle.model_copy(update={"signatures": envelopes}).to_json()
        if len(document) > MAX_DOCUMENT_BYTES:
            message = "With these signatures the bundle would be too large. Split the plan."
            raise AxiomError(Code.BUNDLE_TOO_LARGE, message)
        with self._database.transaction(durable=True):
            self.keep(digest, document, self.kept_at(digest))
            self._database.remember(SIGNED, sha256_hex(document))
            if status := self._tree.stat(_file_of(digest)):
                temporary = temporary_beside(_file_of(digest))
                self._tree.create(temporary, document, stat.S_IMODE(status.st_mode))
                os.utime(self._tree.root / temporary, ns=(status.st_atime_ns, status.st_mtime_ns))
                self._tree.rename(temporary, _file_of(digest))

    def keep_contents(self, bundle: Bundle) -> None:
        """Copy those that are in AXIOM's CAS."""
        if outside := _outside(bundle):
            with self._copies.keeping() as keep:
                for sha256, path in outside.items():
                    with suppress(AxiomError):  # the checks report it
                        if (content := self.read_cas(sha256, path)) is not None:
                            keep(sha256, content)

    def store(
        self, bundle: Bundle, contents: Sequence[bytes] = (), modes: Iterable[int] = ()
    ) -> None:
        """For a plan that is to wait. `contents` are those that the bundle does not hold."""
        bundle = self.with_signatures(bundle)  # a plan that is sent again stays signed
        if self._database.on_disk:
            self._copies.keep_all(contents)
            with self._database.transaction(durable=True):
                self.keep(bundle.manifest_digest, bundle.to_json())
        if prepare_axiom_folder(self._data):
            mode = self._data.mode_for(bundle.manifest.paths, modes)
            for content in contents:
                self._publish_content(content, mode)
            publish(self._tree, _file_of(bundle.manifest_digest), bundle.to_json(), mode)

    def export(self, bundle: Bundle, mode: int | None) -> None:
        """See that AXIOM finds the bundle and its contents."""
        self.add_signatures(bundle)
        bundle = self.with_signatures(bundle)
        for sha256 in _outside(bundle):
            is_there = self._tree.stat_key(layout.cas(sha256))
            if not is_there and (content := self._copies.read(sha256)) is not None:
                self._publish_content(content, mode)
        path, document = _file_of(bundle.manifest_digest), bundle.to_json()
        stored = self._tree.read(path, MAX_DOCUMENT_BYTES)
        if stored != document:
            with suppress(AxiomError):  # AXIOM spells the same bundle in its own way
                if stored and parse_bundle(stored, path) == bundle:
                    return
            publish(self._tree, path, document, mode)

    def save_report(self, bundle: Bundle, report: CheckReport) -> None:
        if prepare_axiom_folder(self._data):
            path = layout.document(layout.REPORTS, report.manifest_digest)
            publish(self._tree, path, report.to_json(), self._data.mode_for(bundle.manifest.paths))

    def _kept(self, digest: str) -> bytes | None:
        rows = self._database.query("SELECT document FROM bundles WHERE digest = ?", digest)
        if not rows:
            return None
        import zstandard

        return zstandard.decompress(rows[0][0])

    def _publish_content(self, content: bytes, mode: int | None) -> None:
        path = layout.cas(sha256_hex(content))
        if self._tree.read(path) != content:
            publish(self._tree, path, content, mode)

    def read_cas(self, sha256: str, path: str) -> bytes | None:
        """The blob that `path` needs, checked against its hash; None if it is not stored."""
        content = self._tree.read(layout.cas(sha256))
        if not content:
            return self._copies.read(sha256) if sha256 != sha256_hex(b"") else content
        if sha256_hex(content) != sha256:
            message = f"The stored content of {path} is corrupt. Ask the agent to send it again."
            raise AxiomError(Code.DIGEST_MISMATCH, message, path)
        return content

    def content(self, bundle: Bundle, artifact: Artifact) -> bytes:
        """The bytes that an artifact of a verified bundle writes."""
        sha256 = artifact.sha256 or ""
        if blob := bundle.blobs.get(PREFIX + sha256):
            return blob.content()
        content = self.read_cas(sha256, artifact.path)
        if content is None:
            raise missing_content(artifact.path, by_reference=artifact.origin == "ref")
        return content


def _file_of(digest: str) -> str:
    return layout.document(layout.MANIFESTS, digest)


def _outside(bundle: Bundle) -> dict[str, str]:
    """By hash, a path for each content that the bundle does not hold."""
    artifacts = bundle.manifest.artifacts
    paths = {each.sha256: each.path for each in artifacts if each.sha256}
    return {sha256: path for sha256, path in paths.items() if PREFIX + sha256 not in bundle.blobs}


def _signatures_in(digest: str, document: bytes | None) -> list[dict[str, Any]]:
    if document and b'"signatures"' in document:  # spares nearly every plan the parsing
        with suppress(AxiomError):
            return list(_parsed_as(digest, document).signatures or ())
    return []


def _parsed_as(digest: str, data: bytes) -> Bundle:
    bundle = parse_bundle(data, "The bundle")
    if bundle.manifest_digest != digest:
        raise AxiomError(Code.DIGEST_MISMATCH, "The bundle is stored under another's digest.")
    return bundle


def parse_bundle(data: bytes, what: str) -> Bundle:
    from axiom_tui.model.bundle import Bundle  # after the first paint

    bundle = Bundle.from_json(data, Code.INVALID_MANIFEST, what)
    bundle.verify()
    return bundle


def missing_content(path: str, by_reference: bool) -> AxiomError:
    if by_reference:
        message = f"{path} refers to content that is not in the CAS, and nothing is downloaded."
        return AxiomError(Code.REF_OFFLINE, f"{message} Put it there first.", path)
    message = f"The content of {path} is not stored. Ask the agent to send the plan again."
    return AxiomError(Code.BLOB_MISSING, message, path)
