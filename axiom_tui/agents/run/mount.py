"""Mounting a workspace at the project's own path, with bubblewrap."""

import shutil
import subprocess
import sys
from pathlib import Path

from axiom_tui.agents.run.daemons import mounts_that_hide_daemons
from axiom_tui.store.data_path import UNDER_GIT, checkout_around
from axiom_tui.worktree.workspace.home import workspaces_folder

_EVERYTHING_AS_IT_IS = ("--dev-bind", "/", "/")
_RESTRICTED_BY_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def mount_problem() -> str | None:
    """Why there can be no mount, and how to get one."""
    if sys.platform != "linux":
        return "Only Linux can mount a workspace at the project's path."
    program = shutil.which("bwrap")
    if program is None:
        return "bubblewrap is not installed. Install it, as with `sudo apt install bubblewrap`."
    trial = subprocess.run(
        [program, *_EVERYTHING_AS_IT_IS, "/bin/sh", "-c", ":"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if trial.returncode == 0:
        return None
    advice = (
        "Allow user namespaces: `sysctl kernel.unprivileged_userns_clone` must not be 0, nor "
        "`sysctl user.max_user_namespaces`, and a container must permit them."
    )
    if _RESTRICTED_BY_APPARMOR.exists() and _RESTRICTED_BY_APPARMOR.read_text().strip() == "1":
        advice = "AppArmor forbids user namespaces. Give bwrap a profile with the rule `userns,`."
    return f"bubblewrap cannot run here ({trial.stderr.strip() or 'it gives no reason'}). {advice}"


def mount_arguments(root: Path, copy: Path, folder: Path) -> list[str]:
    """For bubblewrap. They also put our data and the other workspaces out of reach by name."""
    arguments = [*_EVERYTHING_AS_IT_IS, "--die-with-parent", *mounts_that_hide_daemons()]
    checkout = checkout_around(str(root))
    if checkout and not Path(repository := checkout[2]).is_relative_to(root):
        arguments += ["--ro-bind", repository, repository]
        if (data := Path(repository, UNDER_GIT)).is_dir():
            arguments += ["--tmpfs", str(data)]
    arguments += ["--tmpfs", str(workspaces_folder()), "--bind", str(copy), str(copy)]
    return [*arguments, "--bind", str(copy), str(root), "--chdir", str(folder)]
