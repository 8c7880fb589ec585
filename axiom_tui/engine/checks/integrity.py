"""The two checks that no profile can turn off: true sizes within limits, and an unmoved tree."""

from collections.abc import Iterator

from axiom_tui.engine.checks.findings import provider_error
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.plan import over_limit
from axiom_tui.model.bundle import Artifact
from axiom_tui.model.change import image_of
from axiom_tui.model.digests import ABSENT, PREFIX
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_FILE_BYTES, MAX_INLINE_BYTES, MAX_PLAN_BYTES
from axiom_tui.model.report import Finding, Limits, PreImageStatus
from axiom_tui.model.wording import count

SIZES = "manifest.sizes"
PRE_IMAGE = "manifest.preImage"


def check_sizes(inputs: CheckInputs, limits: Limits) -> Iterator[Finding]:
    for artifact in inputs.manifest.artifacts:
        if artifact.op != "delete":
            yield from _check_file_size(artifact, inputs, limits)
    files = len(inputs.manifest.artifacts)
    if limits.max_artifacts is not None and files > limits.max_artifacts:
        message = over_limit("changes", count(files, "file"), limits.max_artifacts)
        yield _size_error(Code.BUNDLE_TOO_LARGE, message)
    total = max(inputs.declared_bytes, inputs.bytes_read)
    most = min(limits.max_total_bytes or MAX_PLAN_BYTES, MAX_PLAN_BYTES)
    if total > most:
        yield _size_error(Code.BUNDLE_TOO_LARGE, over_limit("writes", count(total, "byte"), most))


def check_pre_images(inputs: CheckInputs) -> Iterator[Finding]:
    if not inputs.has_root:
        return
    for path, expected in inputs.manifest.base.items():
        try:
            actual = image_of(inputs.version(path))
        except AxiomError as error:  # a folder or a link is in the way
            yield provider_error(PRE_IMAGE, PRE_IMAGE, Code.PREIMAGE_CHANGED, error.message, path)
        except OSError as error:
            message = f"{path} cannot be compared with the plan's base: {coded(error)}"
            yield provider_error(PRE_IMAGE, PRE_IMAGE, Code.PROVIDER_FAILED, message, path)
        else:
            if actual != expected:
                yield _drift(path, expected, actual)


def pre_image_status(inputs: CheckInputs, findings: list[Finding]) -> PreImageStatus:
    """What the findings of `check_pre_images` amount to."""
    if any(finding.facts["code"] == Code.PREIMAGE_CHANGED for finding in findings):
        return "drifted"
    manifest = inputs.manifest
    covers_every_path = inputs.has_root and len(manifest.base) == len(manifest.artifacts)
    return "verified" if covers_every_path and not findings else "unverified"


def _check_file_size(artifact: Artifact, inputs: CheckInputs, limits: Limits) -> Iterator[Finding]:
    path, declared = artifact.path, artifact.bytes
    content = inputs.contents.get(path)
    size = (declared or 0) if content is None else len(content)
    if declared is None:
        message = f"The manifest gives no size for {path}. Send the plan again."
        yield _size_error(Code.INVALID_MANIFEST, message, path)
    elif declared != size:
        message = f"{path} has {count(size, 'byte')}, not {declared:,}. Send the plan again."
        yield _size_error(Code.SIZE_MISMATCH, message, path)
    most = min(limits.max_blob_bytes or MAX_FILE_BYTES, MAX_FILE_BYTES)
    if size > most:
        message = f"{path} has {size:,} bytes, over the limit of {most:,}. Make it smaller."
        yield _size_error(Code.BLOB_TOO_LARGE, message, path)
    elif size > MAX_INLINE_BYTES and f"{PREFIX}{artifact.sha256}" in inputs.bundle.blobs:
        message = f"{path} is over the inline limit of {MAX_INLINE_BYTES:,} bytes. Use the CAS."
        yield _size_error(Code.BLOB_TOO_LARGE, message, path)


def _size_error(code: Code, message: str, path: str | None = None) -> Finding:
    return provider_error(SIZES, SIZES, code, message, path)


def _drift(path: str, expected: str, actual: str) -> Finding:
    if expected == ABSENT:
        event = "created"
    elif actual == ABSENT:
        event = "deleted"
    else:
        event = "changed"
    message = f"{path} was {event} after the plan was made. Ask for a plan on today's files."
    return provider_error(PRE_IMAGE, PRE_IMAGE, Code.PREIMAGE_CHANGED, message, path)
