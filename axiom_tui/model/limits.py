"""AXIOM's size limits, and the scanner's."""

from axiom_tui.model.errors import AxiomError, Code

MIB = 1024 * 1024

MAX_ARTIFACTS = 2000
MAX_PLAN_BYTES = 64 * MIB
MAX_FILE_BYTES = 32 * MIB
MAX_INLINE_BYTES = 256 * 1024
MAX_BASE64_BYTES = 192 * 1024
MAX_BUNDLE_BLOB_BYTES = 4 * MIB
MAX_JSON_DEPTH = 256
MAX_SAFE_INTEGER = 2**53 - 1
# Escaping can make the JSON of a plan at the size limit several times larger than its content.
MAX_DOCUMENT_BYTES = 256 * MIB

MAX_SCANNED_PATHS = 50_000
MAX_IGNORED_FILE_BYTES = MIB


def require_plan_fits(total_bytes: int) -> None:
    if total_bytes > MAX_PLAN_BYTES:
        message = "The plan is over the limit of 64 MiB. Split it into several."
        raise AxiomError(Code.BUNDLE_TOO_LARGE, message)
