"""A session's files in the data folder. The hook's fast exit needs this, so it imports nothing."""

SESSIONS = "runs"
TOOLS_ENDING = ".tools"

_MOST_ID_BYTES = 100


def session_file(session: str) -> str:
    """Its time is that of the session's latest event."""
    return f"{SESSIONS}/{session.encode(errors='replace')[-_MOST_ID_BYTES:].hex()}.run"


def outbox_flag(session: str) -> str:
    """It is there while the database may hold something for the session."""
    return f"{session_file(session)}.mail"


def tools_folder(session: str) -> str:
    """It has a file for each call that has not returned, and for each event that was taken up."""
    return session_file(session) + TOOLS_ENDING
