"""A ManifestBundle: a sealed plan, named by the digest of its manifest."""

import base64
import binascii
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from axiom_tui.model.digests import canonical_digest, digest_of, hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_BUNDLE_BLOB_BYTES
from axiom_tui.model.wire import (
    ApiVersion,
    Check,
    Count,
    Digest,
    HexOrAbsent,
    JsonObject,
    Mode,
    Omittable,
    Op,
    PlanName,
    RelPath,
    Sha256,
    Text,
    Wire,
)


class Artifact(Wire):
    path: RelPath
    op: Op
    mode: Mode
    digest: Omittable[Sha256] = None
    bytes: Omittable[Count] = None
    origin: Omittable[Literal["inline", "cas", "ref", "template", "patch"]] = None

    @model_validator(mode="after")
    def _digest_unless_deleting(self) -> Self:
        if self.digest is None and self.op != "delete":
            raise ValueError("only a delete may lack a digest")
        return self

    @property
    def sha256(self) -> str | None:
        """The hash of the content that lands; None for a delete."""
        return self.digest.sha256 if self.digest and self.op != "delete" else None


class PreImage(Wire):
    path: RelPath
    sha256: HexOrAbsent


class Toolchain(Wire):
    axiom: Text
    emitters: dict[Text, Text]


class Manifest(Wire):
    api_version: ApiVersion
    kind: Literal["Manifest"]
    name: PlanName
    profile: Text
    plan_digest: Digest
    artifacts: Annotated[list[Artifact], Field(min_length=1, max_length=MAX_ARTIFACTS)]
    checks: list[Check]
    toolchain: Toolchain
    counter: Omittable[Count] = None
    pre_image: Omittable[list[PreImage]] = None

    @property
    def paths(self) -> list[str]:
        return [artifact.path for artifact in self.artifacts]

    @property
    def base(self) -> dict[str, str]:
        """Each path's hash (or `absent`) when it was sealed; empty if sealed without a root."""
        return {entry.path: entry.sha256 for entry in self.pre_image or ()}

    def require_whole_base(self) -> None:
        """For a plan that is to be written. One in the history opens without this.

        A plan that was made without a root has no `preImage` at all, which is sound.
        """
        if self.pre_image is not None and self.base.keys() != set(self.paths):
            message = (
                "The manifest's preImage leaves out paths that it changes, so a later edit to "
                "them would go unnoticed. Have the plan compiled again."
            )
            raise AxiomError(Code.INVALID_MANIFEST, message)

    def digest(self) -> str:
        return canonical_digest(self.to_wire())


class Blob(Wire):
    encoding: Literal["utf8", "base64"]
    data: str

    @classmethod
    def of(cls, content: bytes) -> Self:
        if is_plain_text(content):
            return cls(encoding="utf8", data=content.decode())
        return cls(encoding="base64", data=base64.b64encode(content).decode())

    def content(self) -> bytes:
        """Raises ValueError if the data is not in its stated encoding."""
        return self.data.encode() if self.encoding == "utf8" else decode_base64(self.data)


class Bundle(Wire):
    manifest: Manifest
    manifest_digest: Digest
    attestation: Omittable[JsonObject] = None
    envelope: Omittable[JsonObject] = None
    signatures: Omittable[list[JsonObject]] = None
    keyless_signatures: Omittable[list[JsonObject]] = None
    blobs: dict[Digest, Blob] = Field(default_factory=dict)

    def verify(self) -> None:
        """Raise unless the digest, the inline blobs and the attestation agree with the manifest."""
        _require_canonical(self.manifest)
        actual = self.manifest.digest()
        if actual != self.manifest_digest:
            message = (
                "The manifest was edited after it was made: it no longer hashes to its digest."
            )
            raise AxiomError(
                Code.DIGEST_MISMATCH, message, expected=self.manifest_digest, actual=actual
            )
        self._verify_blobs()
        if self.attestation is not None and _subject(self.attestation) != hex_of(actual):
            raise AxiomError(Code.DIGEST_MISMATCH, "The attestation is about another manifest.")

    def _verify_blobs(self) -> None:
        total = 0
        for digest, blob in self.blobs.items():
            try:
                content = blob.content()
            except ValueError as error:
                message = f"The blob {digest} is not valid {blob.encoding}."
                raise AxiomError(Code.INVALID_MANIFEST, message) from error
            if digest_of(content) != digest:
                message = f"The blob {digest} was edited after it was made: its hash differs."
                raise AxiomError(Code.DIGEST_MISMATCH, message)
            total += len(content)
        require_blobs_fit(total)


def require_blobs_fit(total_bytes: int) -> None:
    if total_bytes > MAX_BUNDLE_BLOB_BYTES:
        message = "Inline content is over the limit of 4 MiB a bundle. Store it in the CAS."
        raise AxiomError(Code.BUNDLE_TOO_LARGE, message, bytes=total_bytes)


def is_plain_text(content: bytes) -> bool:
    """AXIOM's test for text: valid UTF-8 without NUL."""
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False


def decode_base64(text: str) -> bytes:
    return binascii.a2b_base64("".join(text.split()), strict_mode=True)


def _require_canonical(manifest: Manifest) -> None:
    lists = {
        "artifacts": manifest.paths,
        "checks": [check.id for check in manifest.checks],
        "preImage": [entry.path for entry in manifest.pre_image or ()],
    }
    for name, keys in lists.items():
        if keys != sorted(set(keys)):
            raise AxiomError(Code.NOT_CANONICAL, f"The manifest's {name} repeat or are unsorted.")
    if not set(lists["preImage"]) <= set(lists["artifacts"]):
        message = "The manifest's preImage names a path that it does not change."
        raise AxiomError(Code.INVALID_MANIFEST, message)


def _subject(attestation: dict[str, Any]) -> object:
    match attestation:
        case {"subject": [{"digest": {"sha256": sha256}}, *_]}:
            return sha256
    return None
