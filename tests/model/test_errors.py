import errno

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.journal import ErrorInfo

# AXIOM takes a document with any other code as corrupt.
AXIOMS_CODES = """
    BLOB_MISSING BLOB_TOO_LARGE BUNDLE_TOO_LARGE CHECKS_FAILED CONFIRM_DIGEST_MISMATCH CONFLICT
    CONTAINMENT DAEMON_AUTH DIGEST_FORMAT DIGEST_MISMATCH EBUSY EMITTER_UNKNOWN EXISTS
    FACT_DISABLED GIT_BRANCH_EXISTS GIT_BRANCH_INVALID GIT_DIRTY GIT_FAILED GIT_NOT_FOUND
    GIT_NOT_REPO GUARD_OUTPUT GUARD_TIMEOUT INTERNAL INVALID_INPUT INVALID_MANIFEST INVALID_PLAN
    INVALID_PROFILE JOURNAL_CHAIN JOURNAL_CORRUPT KEYLESS_UNAVAILABLE LOCKED NET_DENIED
    NET_DISABLED NET_FAILED NOT_CANONICAL NOT_FOUND PATCH_FORMAT PATCH_NO_MATCH PATCH_PREIMAGE
    PATH_CASE_COLLISION PATH_INVALID_CHAR PATH_NOT_NFC PATH_NOT_RELATIVE_POSIX PATH_RESERVED_DIR
    PATH_RESERVED_NAME PATH_SEGMENT PLAN_SESSION_STATE POLICY_FLOOR PREDICATE_PARAMS
    PREDICATE_UNKNOWN PREIMAGE_CHANGED PROFILE_VERSION PROVIDER_FAILED REF_OFFLINE ROLLBACK
    ROOT_NOT_ALLOWED ROOT_NOT_DIR ROOT_REQUIRED SIGNATURE_INVALID SIGNATURE_MISSING
    SIZE_MISMATCH SYMLINK_IN_PATH TARGET_TYPE TASK_CANCELLED TASK_NOT_FOUND TEMPLATE_PARAMS
    TEMPLATE_UNKNOWN TRUST_STATE_CORRUPT UNSUPPORTED_OP USAGE
"""


def test_the_list_of_codes_is_closed():
    expected = {name: f"ERR_{name}" for name in AXIOMS_CODES.split()}
    assert {code.name: code.value for code in Code} == expected
    assert len(Code) == 70


def test_any_exception_gets_a_code_and_names_its_cause():
    refusal = AxiomError(Code.LOCKED, "Busy.")
    assert coded(refusal) is refusal
    denied = coded(OSError(errno.EACCES, "Permission denied", "a.txt"))
    assert denied.message.startswith("Permission denied (a.txt)")
    assert denied.code == coded(KeyError("x")).code == Code.INTERNAL


def test_an_error_survives_the_wire_whatever_its_details_are_called():
    wire = {"code": "ERR_EXISTS", "message": "m", "path": "p", "details": {"path": 1, "code": 2}}
    assert ErrorInfo.from_wire(wire, Code.INVALID_INPUT, "It").as_exception().to_wire() == wire
