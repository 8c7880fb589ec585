"""How a process inside a workspace knows it. The hook asks, so this imports nothing slow."""

import json
import os

MARKER_FILE = ".axiom/tmp/workspace"
MARKER_VARIABLE = "AXIOM_TUI_WORKSPACE"
"""It holds the marker of the run too, since `git clean` can delete the file."""


class Marker:
    def __init__(self, folder: str, project: str, address: str) -> None:
        self.folder = folder
        """The copy, as it is seen from here."""
        self.project = project
        self.address = address
        """The supervisor's socket. Nobody listens there once the run has ended."""

    def __str__(self) -> str:
        return json.dumps([self.folder, self.project, self.address])


def workspace_around(folder: str) -> Marker | None:
    """The workspace that holds the folder."""
    folder = os.path.realpath(folder)
    of_the_run = workspace_of_this_run()
    while not (of_the_run and of_the_run.folder == folder):
        if marker := _read(folder):
            return marker
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return of_the_run


def workspace_of_this_run() -> Marker | None:
    """The workspace in which `axiom-tui run` started this process, however indirectly."""
    return _parsed(os.environ.get(MARKER_VARIABLE, ""))


def _read(folder: str) -> Marker | None:
    try:
        with open(os.path.join(folder, MARKER_FILE), "rb") as file:
            marker = _parsed(file.read())
    except OSError:
        return None
    return marker and Marker(folder, marker.project, marker.address)


def _parsed(text: str | bytes) -> Marker | None:
    try:
        return Marker(*json.loads(text))
    except (ValueError, TypeError):
        return None
