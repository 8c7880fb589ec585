"""Plays the demo's script through the real engine."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from axiom_tui.agents.notes.outbox import collect
from axiom_tui.cli.demo import script, shop
from axiom_tui.cli.demo.script import Proposal, Replacement, ShellWork
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import Plan
from axiom_tui.model.wire import API_VERSION
from axiom_tui.review.feedback.wait import amended_plan_state
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.submit import seal
from axiom_tui.review.record.turns import Recorder
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import last_rejection, session_entry, work_named
from axiom_tui.store import sessions

_NAME, _SESSION = "demo", "demo-run"
_SECONDS_BETWEEN_STEPS = 3.0
_LISTENING_SECONDS = 0.5


class ScriptedAgent:
    def __init__(self, root: Path) -> None:
        self._project = Project(root)
        self._root = self._project.root
        self._stop = threading.Event()
        self._recorder = Recorder(self._project.store, _SESSION, _NAME, self._stop.is_set)
        self._has_revised_its_work = False
        self._thread = threading.Thread(target=self._play_slowly, name="demo agent", daemon=True)
        self._unanswered: dict[str, Proposal] = {}
        self._steps: list[Callable[[], object]] = [
            lambda: self._propose(script.EXTEND_FAQ),
            lambda: self._propose(script.HARDCODE_KEY),
            self._edit_by_hand,
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        sessions.end(self._project.store.data, _SESSION)
        self._project.store.close()

    def set_the_scene(self) -> None:
        """A repository with some history to roll back, a plan waiting, and unreviewed work."""
        for path, text in shop.FILES.items():
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            (self._root / path).write_bytes(text.encode())
        _commit_all(self._root)
        self._project.store.database.require_on_disk()
        self._announce()
        context = WriteContext(self._project.actor("script"))
        for proposal in (script.RAISE_TAX, script.FREE_SHIPPING, script.MORE_WORKERS):
            bundle = self._propose(proposal)
            result = approve(self._project, bundle, bundle.manifest_digest, context)
            if result.error:
                raise result.error.as_exception()
        self._propose(script.ADD_DISCOUNTS)
        self._work(script.RENAME)

    def play_at_once(self) -> None:
        for step in self._steps:
            step()

    def play_in_the_background(self) -> None:
        self._thread.start()

    def _play_slowly(self) -> None:
        steps, due = list(self._steps), time.monotonic() + _SECONDS_BETWEEN_STEPS
        while not self._stop.wait(_LISTENING_SECONDS):
            with suppress(OSError, AxiomError):  # the viewer is free to wreck the project
                if steps and time.monotonic() >= due:
                    due += _SECONDS_BETWEEN_STEPS
                    steps.pop(0)()
                self._listen()

    def _listen(self) -> None:
        """It takes its notes, and answers a rejection with the revision in its script."""
        store = self._project.store
        self._announce()
        collect(store, _SESSION)
        for digest, revision in list(self._unanswered.items()):
            if amended_plan_state(store, digest).state == "rejected":
                del self._unanswered[digest]
                self._propose(revision)
        entry = session_entry(_SESSION)
        is_sent_back = last_rejection(store, entry) and work_named(store, entry)
        if is_sent_back and not self._has_revised_its_work:
            self._has_revised_its_work = True
            self._work(script.RENAME_REVISED)

    def _announce(self) -> None:
        sessions.announce(self._project.store.data, _SESSION, _NAME, "mcp", os.getpid())

    def _work(self, work: ShellWork) -> None:
        """Each command really runs, between the scans that the hook would make."""
        recorder = self._recorder
        recorder.begin_turn(work.prompt)
        for command in work.commands:
            recorder.before_call(paths=None)
            call = recorder.call("shell", command, is_shell=True, paths=None)
            recorder.open(call)
            line = command.replace("python", f'"{sys.executable}" -B -E -S', 1)
            subprocess.run(line, shell=True, cwd=self._root, input=b"", capture_output=True)
            recorder.after_call(call)
        recorder.end_turn(work.closing)

    def _propose(self, proposal: Proposal) -> Bundle:
        self._recorder.begin_turn(proposal.prompt)
        try:
            return self._seal(proposal)
        finally:
            self._recorder.end_turn(f"I sent the plan {proposal.name} for review.")

    def _seal(self, proposal: Proposal) -> Bundle:
        artifacts = [
            _artifact(path, "overwrite", self._edited(path, replacements))
            for path, replacements in proposal.edits.items()
        ]
        artifacts += [_artifact(path, "create", text) for path, text in proposal.new_files.items()]
        document = {
            "apiVersion": API_VERSION,
            "kind": "Plan",
            "name": proposal.name,
            "intent": proposal.intent,
            "artifacts": artifacts,
        }
        plan = Plan.from_wire(document, Code.INVALID_PLAN, "The demo's plan")
        bundle = seal(self._project, plan, agent=_NAME, session=_SESSION)
        if revision := script.REVISIONS.get(proposal.intent):
            self._unanswered[bundle.manifest_digest] = revision
        return bundle

    def _edit_by_hand(self) -> None:
        path, replacement = script.HAND_EDIT
        (self._root / path).write_bytes(self._edited(path, [replacement]).encode())

    def _edited(self, path: str, replacements: list[Replacement]) -> str:
        text = (self._root / path).read_bytes().decode(errors="replace")
        for old, new in replacements:
            text = text.replace(old, new, 1)
        return text


def _artifact(path: str, op: str, text: str) -> dict[str, Any]:
    return {"path": path, "op": op, "source": {"type": "inline", "content": text}}


def _commit_all(root: Path) -> None:
    import pygit2

    repository = pygit2.init_repository(root, initial_head="main")
    repository.index.add_all()
    repository.index.write()
    author = pygit2.Signature("axiom-tui demo", "demo@example.invalid")
    tree = repository.index.write_tree()
    repository.create_commit("HEAD", author, author, "Open the shop", tree, [])
