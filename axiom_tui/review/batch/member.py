"""One plan of a batch, merged onto what the plans before it leave."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from axiom_tui.engine.checks.findings import with_waivers
from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import File
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.net import merge_change
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import PLAIN_MODE, prepare, targets_of, version_after
from axiom_tui.engine.write.scanned import prepare_scanned, require_applicable, seal_scanned
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import Amendment, Change, ReadContent, Version, Versions, image_of
from axiom_tui.model.decision import Waiver
from axiom_tui.model.digests import ABSENT
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import parents_of
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.edit.amend import compile_amended
from axiom_tui.review.gate.transaction import run_checks
from axiom_tui.review.policy.assessment import require_resolved
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.store.bundles import missing_content
from axiom_tui.store.store import Store


@dataclass(frozen=True)
class Member:
    plan: PlanState
    change_set: ChangeSet
    """What its own entry in the log will say. After a merge, it has another digest."""
    successor: Compiled | ScannedPlan | None = None
    """The plan that the merge made of it."""
    steps: list[Amendment] = field(default_factory=list)


@dataclass
class Outcome:
    """The files as the members so far would leave them. None of it is in the tree."""

    store: Store
    members: list[Member] = field(default_factory=list)
    today: Versions = field(default_factory=dict)
    """Of every path that a member names."""
    versions: Versions = field(default_factory=dict)
    """Of every path that a member writes."""

    def read(self, path: str, sha256: str, plan: PlanState | None = None) -> bytes | None:
        """Any version of the path. What `plan` proposes is found before it is a member."""
        for member in self.writers_of([path]):
            after = member.change_set.by_path[path].after
            plan = member.plan if after and after.sha256 == sha256 else plan
        return find_content(self.store, plan.bundle if plan else None, path, sha256)

    def writers_of(self, paths: Sequence[str]) -> list[Member]:
        return [each for each in self.members if each.change_set.by_path.keys() & paths]

    def with_member(self, plan: PlanState) -> "Outcome":
        """Raises if the plan cannot follow those before it."""
        store = self.store
        if plan.scanned:
            require_resolved(store, plan.scanned)
            today = versions_now(store.tree, plan.paths)
        else:
            today = targets_of(store.tree, plan.require_bundle().manifest)
        outcome = replace(self, today=today | self.today)
        if plan.state == "stale" or self.versions.keys() & plan.paths:
            member = outcome._merged(plan)
        elif plan.scanned:
            member = Member(plan, prepare_scanned(store, plan.digest, plan.scanned))
        else:
            member = Member(plan, prepare(store, plan.require_bundle(), today, plan.undo))
        changes = member.change_set.changes
        outcome.members = [*self.members, member]
        outcome.versions = self.versions | {path: after for path, _, after in changes}
        self._require_room(changes, outcome.versions)
        return outcome

    def check(self, project: Project, member: Member) -> CheckReport | None:
        """The member's own checks, on its files as the whole of this outcome leaves them."""
        plan, own = member.plan, member.change_set
        changes = [Change(path, self.today[path], self.versions[path]) for path in own.paths]
        checked, scanned = own, plan.scanned and plan.scanned._replace(changes=changes)
        if not scanned and changes != own.changes:
            checked = self._compiled(plan, changes, self.read, {})[1]
        report = run_checks(project, checked, scanned)
        if report is None:
            return None
        report = with_waivers(report, self._waivers_for(member))
        return report.model_copy(update={"manifest_digest": own.digest})

    def _waivers_for(self, member: Member) -> list[Waiver]:
        """Its own, and those for the very secrets that other members put into its files."""
        waivers = []
        for other in self.writers_of(member.change_set.paths):
            review = other.plan.open_review
            found = self.store.waivers.for_review(review.id if review else None)
            waivers += [each for each in found if other is member or each.match]
        return waivers

    def _merged(self, plan: PlanState) -> Member:
        if plan.undo:
            message = "An undo cannot be merged, and its files have changed or would change first."
            raise AxiomError(Code.CONFLICT, f"{message} Decide about it on its own.")

        read = partial(self.read, plan=plan)
        changes, steps, conflicts, contents = [], [], [], []
        for proposed in _as_proposed(self.store, plan, self.today):
            path, base, after = proposed
            now = self.versions.get(path, self.today[path])
            if now == base:
                changes.append(proposed)
                continue
            result = merge_change(proposed, now, read, None)
            if result.is_lost:
                message = f"A version of {path} was not kept, so it cannot be merged. Reject it."
                raise AxiomError(Code.BLOB_MISSING, message, path)
            conflicts += [path] if result.conflicts else []
            contents += [] if result.content is None else [result.content]
            changes += [] if result.version == now else [Change(path, now, result.version)]
            steps.append(Amendment("merged", path, after, result.version, result.version == now))
        if conflicts:
            raise self._conflict(conflicts)
        if not changes:
            sources = self._titles(plan.paths) or "today's files"
            raise AxiomError(Code.CONFLICT, f"All that it changes is in {sources}. Dismiss it.")
        self.store.copies.keep_all(contents)
        return self._successor(plan, changes, steps, read)

    def _successor(
        self, plan: PlanState, changes: list[Change], steps: list[Amendment], read: ReadContent
    ) -> Member:
        metadata = {"amends": plan.digest, "steps": len(plan.amendments) + len(steps)}
        if plan.scanned is None:
            compiled, change_set = self._compiled(plan, changes, read, metadata)
            return Member(plan, change_set, compiled, steps)
        scanned = plan.scanned._replace(changes=changes, metadata=metadata)
        from_today = [each._replace(before=self.today[each.path]) for each in changes]
        require_applicable(self.store.tree, scanned._replace(changes=from_today))
        return Member(plan, seal_scanned(self.store, scanned), scanned, steps)

    def _compiled(
        self, plan: PlanState, changes: list[Change], read: ReadContent, metadata: dict[str, Any]
    ) -> tuple[Compiled, ChangeSet]:
        """These changes as a plan with the same name, profile and checks."""
        files: dict[str, File | None] = {}
        for path, _, after in changes:
            content = after and read(path, after.sha256)
            if after and content is None:
                raise missing_content(path, by_reference=False)
            files[path] = File(content or b"", after.executable) if after else None
        base = {path: before for path, before, _ in changes}
        compiled = compile_amended(self.store, plan, files, base, metadata)
        bundle = compiled.bundle
        return compiled, ChangeSet(bundle.manifest_digest, changes, read, bundle=bundle)

    def _conflict(self, paths: list[str]) -> AxiomError:
        if others := self._titles(paths):
            message = (
                f"It conflicts with {some(paths)} as changed by {others}. "
                "Approve the others first, then merge this one."
            )
        else:
            message = f"It conflicts with later edits to {some(paths)}. Merge it on its own."
        return AxiomError(Code.CONFLICT, message, paths[0])

    def _require_room(self, changes: list[Change], versions: Versions) -> None:
        """A new file must not clash with an earlier member's file, folder or spelling."""
        files = {path.casefold(): path for path in self.versions if versions[path]}
        folders = {folder: path for name, path in files.items() for folder in parents_of(name)}
        for path in (path for path, before, after in changes if after and not before):
            name = path.casefold()
            rivals = [folders.get(name), *map(files.get, [name, *parents_of(name)])]
            if rival := next((each for each in rivals if each and each != path), None):
                message = (
                    f"Its {path} cannot stand beside {rival}, from {self._titles([rival])}. "
                    "Reject one of the two."
                )
                raise AxiomError(Code.TARGET_TYPE, message, path)

    def _titles(self, paths: Sequence[str]) -> str:
        return some([each.plan.label for each in self.writers_of(paths)])


def _as_proposed(store: Store, plan: PlanState, today: Versions) -> list[Change]:
    """From the files that the plan was made on. Where it names none, that is today's."""
    if plan.scanned:
        return plan.scanned.changes
    manifest, review = plan.require_bundle().manifest, plan.open_review
    seen = (store.reviews.versions(review.id, "base") if review else None) or {}
    changes = []
    for artifact in manifest.artifacts:
        path, base = artifact.path, today[artifact.path]
        image = manifest.base.get(path, ABSENT if artifact.op == "create" else image_of(base))
        if image != image_of(base):
            known = seen.get(path) or base
            base = None if image == ABSENT else Version(image, known.mode if known else PLAIN_MODE)
        changes.append(Change(path, base, version_after(artifact, base)))
    return changes
