"""Keeping private files and credentials out of the bundles that an agent is handed.

A blob cannot be redacted, since its hash must hold. It is left out, and put back from the stored
bundle when the agent passes the bundle on.
"""

from contextlib import suppress
from dataclasses import replace

from axiom_tui.diff.side import Side
from axiom_tui.engine.checks.predicates.expr import Expression
from axiom_tui.engine.checks.predicates.reference import RequireReference
from axiom_tui.engine.checks.registry import predicate_of
from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.model.bundle import Blob, Bundle, require_blobs_fit
from axiom_tui.model.digests import PREFIX, digest_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Check
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.privacy.redaction import redacted_file
from axiom_tui.store.store import Store


class BundleFilter:
    def __init__(self, store: Store, privacy: Privacy) -> None:
        self._store = store
        self._privacy = privacy

    def for_any_agent(self, bundle: Bundle) -> Bundle:
        return _without(bundle, self._private_blobs(bundle))

    def for_its_author(self, bundle: Bundle) -> Bundle:
        """It has just supplied the inline contents itself."""
        supplied = _paths_by_blob(bundle, origin="inline").keys()
        return _without(bundle, self._private_blobs(bundle) - supplied)

    def restored(self, given: Bundle) -> Bundle:
        stored = self._store.bundles.find(given.manifest_digest)
        if stored is None or stored.blobs.keys() <= given.blobs.keys():
            return given
        withheld = {digest: stored.blobs[digest] for digest in self._private_blobs(stored)}
        return given.model_copy(update={"blobs": given.blobs | withheld})

    def kept_out_of_the_cas(self, compiled: Compiled) -> Compiled:
        """From there, another plan could copy a patched file to a path that can be read."""
        patched = _paths_by_blob(compiled.bundle, origin="patch")
        blobs, outside = dict(compiled.bundle.blobs), []
        for content in compiled.outside:
            digest = digest_of(content)
            if any(self._is_private(path, content) for path in patched.get(digest, [])):
                blobs[digest] = Blob.of(content)
            else:
                outside.append(content)
        require_blobs_fit(sum(len(blob.content()) for blob in blobs.values()))
        bundle = compiled.bundle.model_copy(update={"blobs": blobs})
        return replace(compiled, bundle=bundle, outside=outside)

    def require_no_probing(self, checks: list[Check], patched: list[str]) -> None:
        """A check that a file holds some text would spell that file out, a letter at a time.

        `patched` are the plan's paths whose content the agent did not supply.
        """
        for check in checks:
            for path in _searched_by(check, patched):
                if self._is_private(path, b""):
                    message = (
                        f"The check {check.id} searches {path}, which is private or holds a "
                        "credential. Leave the check out of the plan."
                    )
                    raise AxiomError(Code.PREDICATE_PARAMS, message, path)

    def _private_blobs(self, bundle: Bundle) -> set[str]:
        paths = _paths_by_blob(bundle)
        return {
            digest
            for digest, blob in bundle.blobs.items()
            if any(self._is_private(path, blob.content()) for path in paths.get(digest, []))
        }

    def _is_private(self, path: str, planned: bytes) -> bool:
        """Today's file counts too, since a patch can take away what marks a credential as one."""
        if self._privacy.hides(path) or _holds_a_credential(planned):
            return True
        with suppress(AxiomError, OSError):
            return _holds_a_credential(self._store.tree.read(path) or b"")
        return False


def _holds_a_credential(content: bytes) -> bool:
    text = b"".join(Side(content, as_text=True).lines)
    return redacted_file(text) != text


def _paths_by_blob(bundle: Bundle, origin: str | None = None) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for artifact in bundle.manifest.artifacts:
        if artifact.sha256 and origin in (None, artifact.origin):
            paths.setdefault(PREFIX + artifact.sha256, []).append(artifact.path)
    return paths


def _without(bundle: Bundle, digests: set[str]) -> Bundle:
    blobs = {digest: blob for digest, blob in bundle.blobs.items() if digest not in digests}
    return bundle.model_copy(update={"blobs": blobs})


def _searched_by(check: Check, patched: list[str]) -> list[str]:
    with suppress(AxiomError):  # the checks report faulty params themselves
        match predicate_of(check):
            case RequireReference(rules=rules):
                return [rule.index for rule in rules]
            case Expression() as expression:
                needs = expression.needs()
                package = ["package.json"] if needs.package_json else []
                return [*patched, *package] if needs.content else package
    return []
