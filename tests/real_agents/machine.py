"""A scratch home and project, in which a real CLI and the real app run side by side."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.real_agents.model_server import ScriptedModel
from tests.support.programs import git
from tests.support.projects import write_files

PATIENCE_SECONDS = 40
COMMAND = Path(sysconfig.get_path("scripts"), "axiom-tui")
RUN = (COMMAND, "run", "--")


def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It never came to pass:\n{describe()}"
        time.sleep(0.05)
    return result


class Window:
    """One tmux session."""

    def __init__(self, socket, name):
        self._socket, self._name = socket, name

    def tmux(self, command, *arguments):
        words = ["tmux", "-u", "-S", self._socket, command, *arguments]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self._name)

    def sees(self, text):
        until(lambda: text in self.screen, lambda: f"{text!r} in\n{self.screen}")

    def press(self, *keys):
        self.tmux("send-keys", "-t", self._name, *keys)

    def enter(self, text):
        self.press("-l", text)
        self.sees(text)
        self.press("Enter")


class App(Window):
    def approve(self, digest):
        self.press("a")
        self.sees("Approve")
        self.press(*digest.removeprefix("sha256:")[:4], "Enter")

    def reject(self, reason):
        self.press("x")
        self.sees("Reject")
        self.enter(reason)

    def keep(self, digest):
        self.press("a")
        self.sees("Enter to keep it")
        self.press(*digest.removeprefix("sha256:")[:4], "Enter")

    def comment_on_the_first_file(self, text):
        self.press("2", "g", "c")
        self.sees("Comment on")
        self.enter(text)
        until(lambda: "Comment on" not in self.screen)
        self.sees(text)

    def send_note(self, text, state="applied"):
        """It stays `accepted` until the agent next calls the hook."""
        self.press("C-s")
        self.sees("active")
        self.enter(text)
        self.sees(state)
        self.press("Escape")
        until(lambda: "active" not in self.screen)


class Machine:
    def __init__(self, folder, cli):
        self.cli, self.model = cli, ScriptedModel()
        self.folder, self.home, self.project = folder, folder / "home", folder / "project"
        self.worktree = folder / "worktree"
        self._socket, self._log = str(folder / "tmux"), folder / "agent.log"
        self._programs = folder / "bin"
        for each in (self.home / "tmp", self._programs, self.project):
            each.mkdir(parents=True)
        (self._programs / "node").symlink_to(shutil.which("node"))
        write_files(self.home, cli.settings([self.project, self.worktree], self.model.url))
        write_files(self.project, {"README.md": "# Project\n", "sub/notes.txt": "notes\n"})
        git(self.project, "init", "--quiet")
        self.commit()
        self.environment = {
            "HOME": str(self.home),
            "AXIOM_ORG_POLICY": str(self.home / "organisation.json"),
            "TMPDIR": str(self.home / "tmp"),  # Codex refuses a home inside the temporary folder
            "PATH": f"{self._programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }

    def commit(self):
        git(self.project, "add", "--all")
        git(self.project, "commit", "--quiet", "--message", "Work")

    def init(self, *options, on_path=True, agent=None):
        if on_path and not (self._programs / "axiom-tui").exists():
            (self._programs / "axiom-tui").symlink_to(COMMAND)
        assert self.run("init", "--agent", agent or self.cli.name, "--yes", *options)["written"]

    def run(self, *arguments, folder=None):
        """As a script of the reviewer's."""
        done = subprocess.run(
            [COMMAND, *arguments, "--json"],
            cwd=folder or self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        return json.loads(done.stdout)

    def states(self):
        return {plan["name"]: plan["state"] for plan in self.run("list")["plans"]}

    def held(self, app, text, folder=None):
        """The digest of the one plan that waits, once the app shows this text of its diff."""
        until(lambda: text in app.screen, lambda: f"{app.screen}\n{self._story()}")
        plans = self.run("list", folder=folder)["plans"]
        (plan,) = [plan for plan in plans if plan["state"] == "pending"]
        return plan["manifestDigest"]

    def entry(self):
        """The one entry of unreviewed work, which is all that the inbox has."""
        plans = self.run("list")["plans"]
        (entry,) = [plan for plan in plans if plan["state"] in ("pending", "unreviewed")]
        assert entry["state"] == "unreviewed"
        return entry

    def take_back(self, ref):
        preview = self.run("rollback", ref, "--dry-run")
        assert "confirmDigest" in preview, preview
        result = self.run("rollback", ref, "--confirm", preview["confirmDigest"])
        assert result.get("status") == "rolled-back", result

    def awaited(self, app):
        waits = re.compile(r"(?<!Nothing) waits")
        until(lambda: waits.search(app.screen), lambda: f"{app.screen}\n{self._story()}")

    def open_app(self, folder=None):
        app = self._open(App(self._socket, "app"), "app", [COMMAND], {}, folder)
        app.sees("5 Journal")
        until(lambda: "Reading the history" not in app.screen, lambda: app.screen)
        return app

    def open_agent(self, *arguments, under=(), name="agent"):
        settings = self.cli.environment(self.model.url)
        command = [*under, *self.cli.command(*arguments)]
        return self._open(Window(self._socket, name), name, command, settings)

    def start_agent(self, folder=None, arguments=None, under=()):
        """Without a terminal. It returns the prompt as the model has it."""
        with self._log.open("wb") as log:
            self._agent = subprocess.Popen(
                [*under, *self.cli.command(*(arguments or self.cli.headless))],
                cwd=folder or self.project,
                env=self.environment | self.cli.environment(self.model.url),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self.heard()

    def heard(self):
        """What the model is told next, as JSON text."""
        request = self.model.heard(PATIENCE_SECONDS)
        assert request, f"The model was sent nothing.\n{self._story()}"
        return json.dumps(request.news, ensure_ascii=False)

    def call(self, *tool_calls):
        self.model.say(tool_calls)
        return self.heard()

    def finish(self):
        self.model.say("Done.")
        self.await_exit()

    def await_exit(self):
        assert self._agent.wait(PATIENCE_SECONDS) == 0, self._story()

    def uninstall(self, program):
        for path in Path("/usr/bin").iterdir():
            if path.name != program and not (self._programs / path.name).exists():
                (self._programs / path.name).symlink_to(path)
        self.environment["PATH"] = str(self._programs)

    def processes(self):
        """All that run with this home."""
        found = psutil.process_iter(["environ", "cmdline"])
        return [
            each for each in found if (each.info["environ"] or {}).get("HOME") == str(self.home)
        ]

    def close(self):
        for process in self.processes():  # Codex leaves a daemon behind
            with suppress(psutil.Error):
                process.kill()
        with suppress(subprocess.CalledProcessError):
            Window(self._socket, "").tmux("kill-server")
        self.model.close()

    def _open(self, window, name, command, settings, folder=None):
        variables = [f"{key}={value}" for key, value in (self.environment | settings).items()]
        place = ["-s", name, "-x", "120", "-y", "36", "-c", os.fspath(folder or self.project)]
        window.tmux("new-session", "-d", *place, "env", "-i", *variables, *command)
        return window

    def _story(self):
        log = self._log.read_text() if self._log.exists() else ""
        news = [json.dumps(request.news)[-1500:] for request in self.model.requests[-1:]]
        return "\n".join([log[-2000:], *news])
