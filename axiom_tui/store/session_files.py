"""A session's files in the data folder. The hook's fast exit needs this, so it imports nothing."""

SESSIONS = "runs"

_MOST_ID_BYTES = 100


def session_file(session: str) -> str:
    """Its time is that of the session's latest event."""
    return f"{SESSIONS}/{session.encode(errors='replace')[-_MOST_ID_BYTES:].hex()}.run"


def outbox_flag(session: str) -> str:
    """It is there while the database may hold something for the session."""
    return f"{session_file(session)}.mail"


def calls_flag(session: str) -> str:
    """It is there while the database may hold tool calls of the session."""
    return f"{session_file(session)}.calls"


def shell_calls(session: str) -> str:
    """A folder with a file for each of the session's shell calls that has not returned."""
    return f"{session_file(session)}.shell"
