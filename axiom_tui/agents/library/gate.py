"""One project, as a harness writes to it."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from axiom_tui.agents import refusals
from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.agents.library.edits import Edit, play
from axiom_tui.agents.library.outcome import GateError, Outcome, Stage
from axiom_tui.agents.overlay import Overlay
from axiom_tui.engine.compile.draft import Draft, compile_draft
from axiom_tui.engine.write import results
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.export import result_of
from axiom_tui.engine.write.prepare import version_after
from axiom_tui.model.bundle import Artifact, Bundle
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.guards import GuardOptions
from axiom_tui.model.journal import FileResult
from axiom_tui.model.paths import require_writable_paths
from axiom_tui.model.wire import Sha256
from axiom_tui.review.feedback.wait import answer_for, await_answer
from axiom_tui.review.gate.approve import seal_and_approve
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.review.gate.transaction import needs_a_person
from axiom_tui.review.policy.assessment import require_pass
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.state.project import Project
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.presence import Waiter


def write_plainly(tree: Tree, draft: Draft) -> list[FileResult]:
    require_writable_paths(draft.files)
    written = []
    for wanted in sorted(draft.plan.artifacts, key=lambda each: each.path):
        path = wanted.path
        file, before = draft.files[path], draft.base[path]
        digest = Sha256(sha256=sha256_hex(file.content)) if file else None
        artifact = Artifact(path=path, op=wanted.op, mode=wanted.mode, digest=digest)
        after = version_after(artifact, before)
        if file and after:
            publish(tree, path, file.content, after.mode)
        else:
            tree.remove(path)
        written.append(results.file_result(artifact, existed=before is not None))
    return written


_BAD_EDITS = (Code.NOT_FOUND, Code.PATCH_FORMAT, Code.PATCH_NO_MATCH, Code.PATCH_PREIMAGE)
# Refusals that a run of the checks can explain, with findings.
_CHECKS_EXPLAIN = (Code.CHECKS_FAILED, Code.PATH_RESERVED_DIR, Code.INVALID_PROFILE)


class _LeftForAPersonError(GateError):
    """The plan is in the inbox."""


class Gate:
    """`profile` names the checks that every plan must pass. `agent` is the name that a reviewer
    sees. A guard runs only with `allow_guards`, and by an absolute path only if that is listed."""

    def __init__(
        self,
        root: str | os.PathLike[str],
        *,
        profile: str | None = None,
        agent: str = "harness",
        allow_guards: bool = False,
        guard_allowlist: Iterable[str] = (),
    ) -> None:
        with _stage("compile"):
            guards = GuardOptions(allow_guards, tuple(guard_allowlist))
            self._project = Project(Path(root), profile, guards=guards)
        self._store = self._project.store
        self._agent = agent

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._project.close()

    def edit(
        self,
        task_id: str | int,
        intent: str,
        edits: Iterable[Edit],
        *,
        review: bool = False,
        timeout: float | None = None,
    ) -> Outcome:
        """Plan and apply, or with `review` plan and submit.

        A change to an agent's configuration always waits for a person, and is `pending` until then.
        What the model caused comes back as `edit_error`. Everything else raises GateError.
        """
        try:
            draft = self.plan(task_id, intent, edits)
            return self.submit(draft, timeout) if review else self.apply(draft)
        except _LeftForAPersonError as error:
            return self.wait(error.manifest_digest or "", timeout or 0)
        except GateError as error:
            if error.edit_error is None:
                raise
            return Outcome(error.manifest_digest, "rejected", edit_error=error.edit_error)

    def plan(self, task_id: str | int, intent: str, edits: Iterable[Edit]) -> Draft:
        """Work out the plan `swe-<task id>` against the files as they are. Writes nothing."""
        overlay = Overlay(self._store.root)
        with _stage("compile"):
            for edit in edits:
                _play(edit, overlay)
            return overlay.draft(f"swe-{task_id}", intent)

    def apply(self, draft: Draft) -> Outcome:
        """Compile, check, and apply exactly the digest that was checked."""
        if _is_turned_off():
            with _stage("apply"):
                return Outcome(None, "applied", write_plainly(self._store.tree, draft))
        self._project.guard_runs.forget()
        with _stage("apply"):
            require_no_agent(self._store.root, as_server=True)
        with _stage("compile"):
            compiled = compile_draft(draft)
        self._require_not_rejected(compiled.bundle.manifest_digest)
        context = WriteContext(Actor(self._agent, "auto"))
        result = seal_and_approve(self._project, compiled, context, self._agent)
        if result.error:
            cause, digest = result.error.as_exception(), result.manifest_digest
            if needs_a_person(cause):
                with _stage("apply", digest):
                    put_up_for_review(self._store, compiled, self._agent)
                raise _LeftForAPersonError("apply", cause, digest)
            if result.error.code in _CHECKS_EXPLAIN:
                self._require_passing(self._project.decided_by(context.actor), compiled.bundle)
            raise GateError("apply", cause, digest)
        return Outcome(result.manifest_digest, "applied", result.files, briefing=self._news())

    def submit(self, draft: Draft, timeout: float | None = None) -> Outcome:
        """Leave the plan for a person, and wait for their decision."""
        if _is_turned_off():
            return self.apply(draft)
        self._project.guard_runs.forget()
        with _stage("compile"):
            compiled = compile_draft(draft)
            put_up_for_review(self._store, compiled, self._agent)
        digest = compiled.bundle.manifest_digest
        self._require_passing(self._project, compiled.bundle)
        with _stage("apply", digest):
            require_writable_paths(draft.files)
        return self.wait(digest, timeout)

    def wait(self, manifest_digest: str, timeout: float | None = None) -> Outcome:
        """After `timeout` seconds the status is `pending`, and this can be called again."""
        with _stage("apply", manifest_digest):
            seconds = math.inf if timeout is None else timeout
            waiter = Waiter(manifest_digest, self._agent, writes=False)
            answer = await_answer(self._store, waiter, seconds)
            apply = self._store.operations.standing(answer.plan.digest)
        if answer.state == "applied" and apply:
            files = result_of(self._store, apply).files
            return Outcome(answer.plan.digest, "applied", files, briefing=answer.feedback)
        undecided = answer.state == "pending" and not answer.freeze
        if undecided or answer.state == "applied":
            return Outcome(manifest_digest, answer.state)
        return Outcome(manifest_digest, answer.state, edit_error=refusals.about_answer(answer))

    def _news(self) -> str:
        """What a person did to earlier work. The harness's name stands in for a session."""
        with suppress(AxiomError, OSError):  # the plan is written, and the news can wait
            return "\n\n".join(self._store.messages.take(self._agent))
        return ""

    def _require_not_rejected(self, digest: str) -> None:
        with _stage("apply", digest):
            review = self._store.reviews.latest(digest)
            if review and review.state == "rejected":
                advice = refusals.about_answer(answer_for(self._store, digest))
                message = "A person rejected this very plan."
                cause = AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)
                raise GateError("apply", cause, digest, edit_error=advice)

    def _require_passing(self, project: Project, bundle: Bundle) -> None:
        digest = bundle.manifest_digest
        with _stage("check", digest):
            report = check(project, bundle)
        try:
            require_pass(report)
        except AxiomError as error:
            advice = refusals.about_findings(report.findings) if report.verdict == "fail" else None
            raise GateError("check", error, digest, report.findings, advice) from error


def _is_turned_off() -> bool:
    return os.environ.get("AXIOM_APPLY") == "0"


def _play(edit: Edit, overlay: Overlay) -> None:
    try:
        play(edit, overlay)
    except AxiomError as error:
        if error.code not in _BAD_EDITS:
            raise
        raise GateError("edit", error, edit_error=f"Nothing was written. {error}") from error


@contextmanager
def _stage(stage: Stage, digest: str | None = None) -> Iterator[None]:
    try:
        yield
    except (AxiomError, OSError) as error:
        raise GateError(stage, coded(error), digest) from error
