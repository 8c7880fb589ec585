"""A run with no command: the test writes into the workspace as the agent would."""

import os
import stat
import subprocess
from pathlib import Path

from axiom_tui.agents.notes.outbox import collect
from axiom_tui.agents.run.supervisor import Supervisor
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review import decide
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.workspace.lifecycle import make_workspace, take_workspace
from axiom_tui.review.workspace.update import catch_up_workspaces
from axiom_tui.worktree.workspace.home import is_complete
from tests.support.decisions import ADA
from tests.support.programs import git
from tests.support.projects import write_files

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def committed(root, files):
    write_files(root, files)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    return root


def replace_in(folder, path, old, new):
    text = (folder / path).read_text()
    assert f"{old}\n" in text
    (folder / path).write_text(text.replace(f"{old}\n", f"{new}\n", 1))


def tree_of(root):
    """Every file, link and folder, but for git's and ours."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".axiom")]
        for path in (Path(folder, name) for name in (*folders, *files) if name != ".git"):
            key = path.relative_to(root).as_posix()
            if path.is_symlink():
                found[key] = "link", os.readlink(path)
            elif path.is_dir():
                found[key] = "folder"
            else:
                found[key] = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    return found


def shell(folder, script):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


class Run:
    def __init__(self, project, name="default", prompt="Do the work"):
        self.project, self.store, self.root = project, project.store, project.root
        workspace = take_workspace(self.store, name, "claude")
        is_new = not is_complete(workspace.folder, self.root)
        if is_new:
            workspace, _ = make_workspace(self.store, workspace, False, lambda _: None)
        self.workspace, self.folder = workspace, workspace.folder
        self.supervisor = Supervisor(self.store, workspace, is_mounted=True)
        self.supervisor.start(is_new)
        self.prompt(prompt)

    def prompt(self, text="Go on"):
        self.supervisor.begin_turn(text)

    def turn(self, script):
        shell(self.folder, script)
        return self.stop()

    def edit(self, path, old, new):
        replace_in(self.folder, path, old, new)
        return self.stop()

    def stop(self):
        self.supervisor.end_turn("Done.")
        return self.plan

    def end(self):
        self.supervisor.finish()
        self.store.workspaces.update(self.workspace.name, pid=None, is_working=False)

    @property
    def plan(self):
        catch_up_workspaces(self.store)
        plans = [each for each in Inbox(self.store).scan() if each.workspace == self.workspace.name]
        assert len(plans) <= 1
        return plans[0] if plans else None

    def approve(self):
        plan = self.plan
        result = decide.approve(self.project, plan, plan.digest, WriteContext(ADA))
        assert result.error is None
        return plan

    def hears(self):
        return "\n".join(map(str, collect(self.store, self.workspace.session)))
