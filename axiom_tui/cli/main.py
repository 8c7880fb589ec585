"""From a command line to an exit code. Users never see a traceback."""

import io
import json
import os
import sys

from axiom_tui.model.errors import AxiomError, Code, coded

PROGRAM = "axiom-tui"
COMPLETION_VARIABLE = "_AXIOM_TUI_COMPLETE"
REFUSED = 1
BAD_INPUT = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141

# The request made sense, and the answer is no. Any other code is a fault in the input.
_REFUSALS = {
    Code.CHECKS_FAILED,
    Code.CONFIRM_DIGEST_MISMATCH,
    Code.CONFLICT,
    Code.EBUSY,
    Code.INTERNAL,
    Code.JOURNAL_CHAIN,
    Code.JOURNAL_CORRUPT,
    Code.LOCKED,
    Code.NET_FAILED,
    Code.PREIMAGE_CHANGED,
    Code.ROLLBACK,
    Code.ROOT_NOT_ALLOWED,
    Code.SYMLINK_IN_PATH,
    Code.TARGET_TYPE,
}


def run(arguments: list[str]) -> int:
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _answer(arguments)
        print(end="", flush=True)  # `sys.stdout` is None where the caller closed it
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        message = f"The answer could not be printed: {error.strerror}. See `axiom-tui log`."
        return _report(AxiomError(Code.INTERNAL, message), as_json=False)
    return code


def _answer(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except BrokenPipeError:
        raise
    except Exception as error:
        return _report(coded(error), as_json="--json" in arguments)


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case [] if instruction := os.environ.get(COMPLETION_VARIABLE):
            from axiom_tui.cli.dispatch import complete

            return complete(instruction)
        case [] | ["--root", _]:  # the app need not wait for click to load
            from axiom_tui.cli.launch import open_app

            return open_app(arguments[1:])
    from axiom_tui.cli.dispatch import dispatch

    return dispatch(arguments)


def complain(error: AxiomError) -> None:
    from axiom_tui.diff.visible import visible

    print(f"axiom-tui: {visible(error.message)} ({error.code})", file=sys.stderr)


def _report(error: AxiomError, as_json: bool) -> int:
    if as_json:
        print(json.dumps({"error": error.to_wire()}))
    else:
        complain(error)
    is_refusal = error.code in _REFUSALS or error.details.get("reason") == "commit-failed"
    return REFUSED if is_refusal else BAD_INPUT
