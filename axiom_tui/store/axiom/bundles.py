"""Stored bundles, their reports and the content-addressed blobs."""

from axiom_tui.model.bundle import Artifact, Bundle
from axiom_tui.model.digests import PREFIX, sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES
from axiom_tui.model.report import CheckReport
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch, publish
from axiom_tui.store.fs.tree import Tree


class Bundles:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def listing(self) -> dict[str, int]:
        """Each stored digest with its file's inode, which sealing it again changes."""
        return layout.document_digests(self._tree.entries(layout.MANIFESTS))

    def load(self, digest: str) -> Bundle:
        """The verified bundle stored under this digest."""
        data = self._tree.read(layout.document(layout.MANIFESTS, digest), MAX_DOCUMENT_BYTES)
        if data is None:
            message = f"No plan has the digest {short(digest)}. `axiom-tui list` shows them all."
            raise AxiomError(Code.NOT_FOUND, message)
        bundle = parse_bundle(data, "The bundle")
        if bundle.manifest_digest != digest:
            raise AxiomError(Code.DIGEST_MISMATCH, "The bundle is stored under another's digest.")
        return bundle

    def find(self, digest: str) -> Bundle | None:
        """The bundle, unless it is missing or corrupt."""
        try:
            return self.load(digest)
        except (AxiomError, OSError):
            return None

    def holds(self, bundle: Bundle) -> bool:
        path = layout.document(layout.MANIFESTS, bundle.manifest_digest)
        data = self._tree.read(path, MAX_DOCUMENT_BYTES)
        if data is None:
            return False
        return data == bundle.to_json() or self.find(bundle.manifest_digest) == bundle

    def keep(self, bundle: Bundle, batch: Batch) -> None:
        """See that the bundle is on disk. AXIOM stores its own without a sync."""
        if self.holds(bundle):
            path = layout.document(layout.MANIFESTS, bundle.manifest_digest)
            batch.adopt(path)
            batch.changed(path)
        else:
            self.save(bundle, batch)

    def save(self, bundle: Bundle, batch: Batch) -> None:
        batch.put(layout.document(layout.MANIFESTS, bundle.manifest_digest), bundle.to_json())

    def save_report(self, report: CheckReport) -> None:
        path = layout.document(layout.REPORTS, report.manifest_digest)
        publish(self._tree, path, report.to_json())

    def read_cas(self, sha256: str, path: str) -> bytes | None:
        """The blob that `path` needs, checked against its hash; None if it is not stored."""
        content = self._tree.read(layout.cas(sha256))
        if content is not None and sha256_hex(content) != sha256:
            message = f"The stored content of {path} is corrupt. Ask the agent to seal it again."
            raise AxiomError(Code.DIGEST_MISMATCH, message, path)
        return content

    def save_cas(self, content: bytes, batch: Batch) -> None:
        path = layout.cas(sha256_hex(content))
        if self._tree.read(path) != content:
            batch.put(path, content)

    def content(self, bundle: Bundle, artifact: Artifact) -> bytes:
        """The bytes that an artifact of a verified bundle writes."""
        sha256 = artifact.sha256 or ""
        if blob := bundle.blobs.get(PREFIX + sha256):
            return blob.content()
        content = self.read_cas(sha256, artifact.path)
        if content is None:
            raise missing_content(artifact.path, by_reference=artifact.origin == "ref")
        return content


def parse_bundle(data: bytes, what: str) -> Bundle:
    bundle = Bundle.from_json(data, Code.INVALID_MANIFEST, what)
    bundle.verify()
    return bundle


def missing_content(path: str, by_reference: bool) -> AxiomError:
    if by_reference:
        message = f"{path} refers to content that is not in the CAS, and nothing is downloaded."
        return AxiomError(Code.REF_OFFLINE, f"{message} Put it there first.", path)
    message = f"The content of {path} is not stored. Ask the agent to seal the plan again."
    return AxiomError(Code.BLOB_MISSING, message, path)
