"""Some CLIs hand their work to a shared daemon, which sees the project as its starter did.

One from outside would write to the project, and one from inside would later write to the copy.
These hold for any command, since a shell or a script may start the CLI.
"""

import os
from contextlib import suppress
from pathlib import Path

NO_DAEMON_VARIABLES = {"CLAUDE_CODE_DISABLE_AGENT_VIEW": "1"}

_CODEX_DAEMON_FOLDERS = ("app-server-control", "app-server-daemon")


def mounts_that_hide_daemons() -> list[str]:
    """Codex then finds none and can start none, and asks for `--no-daemon`."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").resolve()
    arguments = []
    for name in _CODEX_DAEMON_FOLDERS:
        with suppress(OSError):  # Codex has never run here
            (home / name).mkdir(mode=0o700, exist_ok=True)
            folder = str((home / name).resolve())
            arguments += ["--tmpfs", folder, "--remount-ro", folder]
    return arguments
