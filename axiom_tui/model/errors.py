"""AXIOM's closed list of error codes, and the exception that carries one."""

import errno
from enum import StrEnum
from typing import Any

NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


class Code(StrEnum):
    BLOB_MISSING = "ERR_BLOB_MISSING"
    BLOB_TOO_LARGE = "ERR_BLOB_TOO_LARGE"
    BUNDLE_TOO_LARGE = "ERR_BUNDLE_TOO_LARGE"
    CHECKS_FAILED = "ERR_CHECKS_FAILED"
    CONFIRM_DIGEST_MISMATCH = "ERR_CONFIRM_DIGEST_MISMATCH"
    CONFLICT = "ERR_CONFLICT"
    CONTAINMENT = "ERR_CONTAINMENT"
    DAEMON_AUTH = "ERR_DAEMON_AUTH"
    DIGEST_FORMAT = "ERR_DIGEST_FORMAT"
    DIGEST_MISMATCH = "ERR_DIGEST_MISMATCH"
    EBUSY = "ERR_EBUSY"
    EMITTER_UNKNOWN = "ERR_EMITTER_UNKNOWN"
    EXISTS = "ERR_EXISTS"
    FACT_DISABLED = "ERR_FACT_DISABLED"
    GIT_BRANCH_EXISTS = "ERR_GIT_BRANCH_EXISTS"
    GIT_BRANCH_INVALID = "ERR_GIT_BRANCH_INVALID"
    GIT_DIRTY = "ERR_GIT_DIRTY"
    GIT_FAILED = "ERR_GIT_FAILED"
    GIT_NOT_FOUND = "ERR_GIT_NOT_FOUND"
    GIT_NOT_REPO = "ERR_GIT_NOT_REPO"
    GUARD_OUTPUT = "ERR_GUARD_OUTPUT"
    GUARD_TIMEOUT = "ERR_GUARD_TIMEOUT"
    INTERNAL = "ERR_INTERNAL"
    INVALID_INPUT = "ERR_INVALID_INPUT"
    INVALID_MANIFEST = "ERR_INVALID_MANIFEST"
    INVALID_PLAN = "ERR_INVALID_PLAN"
    INVALID_PROFILE = "ERR_INVALID_PROFILE"
    JOURNAL_CHAIN = "ERR_JOURNAL_CHAIN"
    JOURNAL_CORRUPT = "ERR_JOURNAL_CORRUPT"
    KEYLESS_UNAVAILABLE = "ERR_KEYLESS_UNAVAILABLE"
    LOCKED = "ERR_LOCKED"
    NET_DENIED = "ERR_NET_DENIED"
    NET_DISABLED = "ERR_NET_DISABLED"
    NET_FAILED = "ERR_NET_FAILED"
    NOT_CANONICAL = "ERR_NOT_CANONICAL"
    NOT_FOUND = "ERR_NOT_FOUND"
    PATCH_FORMAT = "ERR_PATCH_FORMAT"
    PATCH_NO_MATCH = "ERR_PATCH_NO_MATCH"
    PATCH_PREIMAGE = "ERR_PATCH_PREIMAGE"
    PATH_CASE_COLLISION = "ERR_PATH_CASE_COLLISION"
    PATH_INVALID_CHAR = "ERR_PATH_INVALID_CHAR"
    PATH_NOT_NFC = "ERR_PATH_NOT_NFC"
    PATH_NOT_RELATIVE_POSIX = "ERR_PATH_NOT_RELATIVE_POSIX"
    PATH_RESERVED_DIR = "ERR_PATH_RESERVED_DIR"
    PATH_RESERVED_NAME = "ERR_PATH_RESERVED_NAME"
    PATH_SEGMENT = "ERR_PATH_SEGMENT"
    PLAN_SESSION_STATE = "ERR_PLAN_SESSION_STATE"
    POLICY_FLOOR = "ERR_POLICY_FLOOR"
    PREDICATE_PARAMS = "ERR_PREDICATE_PARAMS"
    PREDICATE_UNKNOWN = "ERR_PREDICATE_UNKNOWN"
    PREIMAGE_CHANGED = "ERR_PREIMAGE_CHANGED"
    PROFILE_VERSION = "ERR_PROFILE_VERSION"
    PROVIDER_FAILED = "ERR_PROVIDER_FAILED"
    REF_OFFLINE = "ERR_REF_OFFLINE"
    ROLLBACK = "ERR_ROLLBACK"
    ROOT_NOT_ALLOWED = "ERR_ROOT_NOT_ALLOWED"
    ROOT_NOT_DIR = "ERR_ROOT_NOT_DIR"
    ROOT_REQUIRED = "ERR_ROOT_REQUIRED"
    SIGNATURE_INVALID = "ERR_SIGNATURE_INVALID"
    SIGNATURE_MISSING = "ERR_SIGNATURE_MISSING"
    SIZE_MISMATCH = "ERR_SIZE_MISMATCH"
    SYMLINK_IN_PATH = "ERR_SYMLINK_IN_PATH"
    TARGET_TYPE = "ERR_TARGET_TYPE"
    TASK_CANCELLED = "ERR_TASK_CANCELLED"
    TASK_NOT_FOUND = "ERR_TASK_NOT_FOUND"
    TEMPLATE_PARAMS = "ERR_TEMPLATE_PARAMS"
    TEMPLATE_UNKNOWN = "ERR_TEMPLATE_UNKNOWN"
    TRUST_STATE_CORRUPT = "ERR_TRUST_STATE_CORRUPT"
    UNSUPPORTED_OP = "ERR_UNSUPPORTED_OP"
    USAGE = "ERR_USAGE"


class AxiomError(Exception):
    """A refusal or a bad input. The message names the cause and, where there is one, the remedy."""

    def __init__(self, code: Code, message: str, path: str | None = None, **details: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.path = path
        self.details = details

    def __str__(self) -> str:
        return self.message

    def to_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"code": self.code.value, "message": self.message}
        if self.path is not None:
            wire["path"] = self.path
        if self.details:
            wire["details"] = self.details
        return wire


def disk_full(detail: str = "") -> AxiomError:
    message = f"The disk is full{detail and f' ({detail})'}. Free some space, then try again."
    return AxiomError(Code.INTERNAL, message, reason="disk-full")


def coded(error: Exception) -> AxiomError:
    """Give any exception a code and a message fit for a user."""
    if isinstance(error, AxiomError):
        return error
    if isinstance(error, OSError) and error.errno in NO_SPACE:
        return disk_full(error.strerror or "")
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        cause = error.strerror or str(error)
        return AxiomError(Code.INTERNAL, f"{cause}{where}. Fix that, then try again.")
    return AxiomError(
        Code.INTERNAL,
        f"Unexpected {type(error).__name__}: {error}. This is a bug in axiom-tui; "
        "`axiom-tui status` shows whether anything needs recovery.",
    )
