"""Runs the user's `notify.command`, so that news of waiting work can reach a phone."""

import json
import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import shortened
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.workers.threads import Threads

_TIMEOUT_SECONDS = 30
_LONGEST_OUTPUT = 120


class NotifyCommand:
    def __init__(
        self, command: list[str], threads: Threads, on_failure: Callable[[str], None]
    ) -> None:
        self._command = [os.path.expanduser(command[0]), *command[1:]]
        self._threads = threads
        self._on_failure = on_failure

    def send(self, message: str, new: list[PlanState], waiting: int) -> None:
        self._threads.run(partial(self._run, message, new, waiting), awaited=False)

    def _run(self, message: str, new: list[PlanState], waiting: int) -> None:
        from axiom_tui.review.privacy.redaction import redacted  # after the first paint

        # Our name in front keeps a title from being read as an option, or as curl's @file.
        message = visible(redacted(f"axiom-tui in {new[0].root.name}: {message}"))
        plans = [
            {
                "title": redacted(plan.title),
                "agent": plan.agent,
                "manifestDigest": plan.digest,
                "root": str(plan.root),
            }
            for plan in new
        ]
        document = json.dumps({"message": message, "waiting": waiting, "plans": plans})
        if failure := self._failure_of([*self._command, message], document):
            self._threads.call(partial(self._on_failure, f"notify.command {failure}"))

    def _failure_of(self, command: list[str], document: str) -> str | None:
        try:
            ended = subprocess.run(
                command,
                input=f"{document}\n",
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
                cwd=Path.home(),  # in the project, a relative path could name the agent's script
                timeout=_TIMEOUT_SECONDS,
                start_new_session=True,  # it must not draw on our terminal, or read its keys
            )
        except subprocess.TimeoutExpired:
            return f"was stopped after {_TIMEOUT_SECONDS} s."
        except (OSError, ValueError) as error:
            return f"could not start: {error}. Check it in config.toml."
        output = shortened(ended.stderr, _LONGEST_OUTPUT)
        return f"exited with {ended.returncode}. {output}".strip() if ended.returncode else None
