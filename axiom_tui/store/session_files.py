"""Where a run's files are. The hook's fast exit imports this, so it imports nothing."""

RUNS = ".axiom/review/runs"

_MOST_ID_BYTES = 100


def run_file(run: str) -> str:
    """Its time is that of the run's latest event."""
    return f"{RUNS}/{run.encode(errors='replace')[-_MOST_ID_BYTES:].hex()}.run"


def mail_flag(run: str) -> str:
    """It is there while the database may hold something for the run."""
    return f"{run_file(run)}.mail"


def calls_flag(run: str) -> str:
    """It is there while the database may hold tool calls of the run."""
    return f"{run_file(run)}.calls"


def shell_calls(run: str) -> str:
    """A folder with a file for each of the run's shell calls that has not returned."""
    return f"{run_file(run)}.shell"
