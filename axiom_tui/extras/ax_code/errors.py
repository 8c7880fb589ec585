"""Each way a call to AX Code can fail, with its code, its cause and the next step."""

from axiom_tui.model.errors import AxiomError, Code

_REFUSALS = {
    400: (
        Code.INVALID_INPUT,
        "Check the note, and that the root is a project folder that AX Code accepts.",
    ),
    401: (
        Code.DAEMON_AUTH,
        "Set AX_CODE_SERVER_PASSWORD and AX_CODE_SERVER_USERNAME to the server's values.",
    ),
    403: (Code.DAEMON_AUTH, "Set AX_CODE_RUNTIME_TOKEN to the runtime's token."),
    404: (Code.NOT_FOUND, "Pick the session again, and check that this AX Code has steering."),
    409: (
        Code.CONFLICT,
        "Check that the session belongs to this project, or let waiting notes land and try again.",
    ),
}
_CHECK_THE_URL = "Check that --ax-code names the address that `ax-code serve` printed."


def refused(status: int, explanation: str) -> AxiomError:
    cause = f"AX Code answered {status}" + (f" ({explanation})." if explanation else ".")
    if status >= 500:
        return _with_unknown_outcome(f"{cause} See its log, then try again.")
    if 300 <= status < 400:
        return AxiomError(Code.NET_DENIED, f"{cause} Redirects are not followed. {_CHECK_THE_URL}")
    code, next_step = _REFUSALS.get(status, (Code.NET_FAILED, _CHECK_THE_URL))
    return AxiomError(code, f"{cause} {next_step}")


def rate_limited(seconds: int) -> AxiomError:
    return AxiomError(Code.EBUSY, f"AX Code's rate limit is reached. Try again in {seconds} s.")


def unreachable(origin: str) -> AxiomError:
    return AxiomError(Code.NET_FAILED, f"Cannot connect to AX Code at {origin}. {_CHECK_THE_URL}")


def unanswered(origin: str) -> AxiomError:
    return _with_unknown_outcome(
        f"AX Code at {origin} did not finish its answer. Check that it is running, then try again."
    )


def unreadable(origin: str) -> AxiomError:
    return _with_unknown_outcome(
        f"The answer from {origin} is not one that axiom-tui knows from AX Code 7. {_CHECK_THE_URL}"
    )


def may_have_arrived(error: AxiomError) -> bool:
    return error.details.get("outcome") == "unknown"


def _with_unknown_outcome(message: str) -> AxiomError:
    return AxiomError(Code.NET_FAILED, message, outcome="unknown")
