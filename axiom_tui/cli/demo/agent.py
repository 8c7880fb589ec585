"""Plays the demo's script through the real engine."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from axiom_tui.agents.notes.outbox import collect
from axiom_tui.cli.demo import script, shop
from axiom_tui.cli.demo.script import Proposal, Replacement
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import Plan
from axiom_tui.model.wire import API_VERSION
from axiom_tui.review.feedback.wait import amended_plan_state
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.submit import seal
from axiom_tui.review.state.project import Project
from axiom_tui.store.sessions import announce

_NAME, _SESSION = "demo", "demo-run"
_SECONDS_BETWEEN_STEPS = 3.0
_LISTENING_SECONDS = 0.5


class ScriptedAgent:
    def __init__(self, root: Path) -> None:
        self._project = Project(root)
        self._root = self._project.root
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._play_slowly, name="demo agent", daemon=True)
        self._unanswered: dict[str, Proposal] = {}
        self._steps: list[Callable[[], object]] = [
            lambda: self._seal(script.EXTEND_FAQ),
            lambda: self._seal(script.HARDCODE_KEY),
            self._edit_by_hand,
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        self._project.store.close()

    def set_the_scene(self) -> None:
        """A repository with some history to roll back, and a first plan waiting."""
        for path, text in shop.FILES.items():
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            (self._root / path).write_bytes(text.encode())
        _commit_all(self._root)
        context = WriteContext(self._project.actor("script"))
        for proposal in (script.RAISE_TAX, script.FREE_SHIPPING, script.MORE_WORKERS):
            bundle = self._seal(proposal)
            result = approve(self._project, bundle, bundle.manifest_digest, context)
            if result.error:
                raise result.error.as_exception()
        self._seal(script.ADD_DISCOUNTS)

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
        announce(store.data, _SESSION, _NAME, "mcp", os.getpid())
        collect(store, _SESSION)
        for digest, revision in list(self._unanswered.items()):
            if amended_plan_state(store, digest).state == "rejected":
                del self._unanswered[digest]
                self._seal(revision)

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
