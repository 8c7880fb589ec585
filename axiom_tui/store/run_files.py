"""Where a run's files are. The hook's fast exit imports this, so it imports nothing."""

RUNS = ".axiom/review/runs"

_MOST_ID_BYTES = 100


def run_file(run: str) -> str:
    """Its time is that of the run's latest tool call."""
    return f"{RUNS}/{run.encode(errors='replace')[-_MOST_ID_BYTES:].hex()}.run"


def mail_flag(run: str) -> str:
    """It is there while the database may hold something for the run."""
    return f"{run_file(run)}.mail"
