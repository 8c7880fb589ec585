"""Which verify runs count as evidence for a skill."""

import io
import re
from typing import Annotated

from pydantic import AfterValidator, Field
from ruamel.yaml import YAML

from axiom_tui.model import clock
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import well_formed
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wire import Digest, Hex, Omittable, RelPath, Wire
from axiom_tui.model.wording import some
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.store.git.repo import checkout_of, uncommitted_paths
from axiom_tui.store.store import Store
from axiom_tui.verify.results import Fingerprints, ran_on_this_tree

_WIDER_THAN_ANY_DESCRIPTION = 10_000
_WELL_FORMED = AfterValidator(well_formed)


def _skill_name(name: str) -> str:
    if len(name) > 64 or not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError("use up to 64 lowercase letters, digits and single hyphens: add-a-route")
    return name


class Citation(Wire):
    run: int
    manifest_digest: Digest
    commit: str


class Promotion(Wire):
    path: RelPath
    digest: Hex
    """Of the text that was proposed. The reviewer may have edited it."""
    manifest_digest: Digest
    retirement: Omittable[Digest] = None
    """The plan that deletes the file."""


class Skill(Wire):
    name: Annotated[str, AfterValidator(_skill_name)]
    description: Annotated[str, Field(min_length=12, max_length=1000), _WELL_FORMED]
    applicability: Annotated[str, Field(min_length=10, max_length=4000), _WELL_FORMED]
    procedure: Annotated[str, Field(min_length=10, max_length=24000), _WELL_FORMED]
    source: Citation
    validation: Omittable[Citation] = None
    promotion: Omittable[Promotion] = None
    withdrawn: bool = False
    """Retired with no file to delete."""

    def as_markdown(self) -> str:
        front_matter, yaml = io.StringIO(), YAML()
        yaml.width = _WIDER_THAN_ANY_DESCRIPTION
        yaml.dump({"name": self.name, "description": self.description}, front_matter)
        return (
            f"---\n{front_matter.getvalue()}---\n\n"
            f"## Applicability\n\n{self.applicability}\n\n## Procedure\n\n{self.procedure}\n"
        )


def cite(store: Store, number: int) -> Citation:
    """Only an applied plan's passing run at the current, clean commit."""
    run, commit = _run(store, number), _clean_commit(store)
    plan = plan_state_of(store, run.digest)
    again = f"Run `axiom-tui test {short(run.digest)}`, and cite that run."
    if run.status != "passed":
        raise AxiomError(Code.CHECKS_FAILED, f"Run {number} {run.outcome}. Cite one that passed.")
    if plan.state != "applied":
        message = f"Run {number} is of {plan.name}, which is {plan.state}. Cite an applied plan's."
        raise AxiomError(Code.CONFLICT, message)
    same_tree = ran_on_this_tree(run, plan, Fingerprints(store.root))
    if not (run.clean and run.commit == commit and same_tree):
        raise AxiomError(Code.CONFLICT, f"Run {number} was not made at this clean commit. {again}")
    return Citation(run=number, manifest_digest=run.digest, commit=commit)


def cite_independently(store: Store, number: int, source: Citation) -> Citation:
    citation = cite(store, number)
    first, second = _run(store, source.run), _run(store, number)
    first_ended = clock.epoch_seconds(first.started_at) + first.elapsed_ms / 1000
    if second.id == first.id or clock.epoch_seconds(second.started_at) < first_ended:
        message = f"Validation needs a run that began after run {first.id}, the proposal's, ended."
        raise AxiomError(Code.CONFLICT, f"{message} Run `axiom-tui test {short(first.digest)}`.")
    if second.command != first.command:
        message = f"Run {number} used another command. Validate with `{first.command}`."
        raise AxiomError(Code.CONFLICT, message)
    return citation


def _run(store: Store, number: int) -> VerifyRun:
    if run := store.verify_runs.get(number):
        return run
    message = f"There is no verify run {number}. `axiom-tui test REF` makes one, and numbers it."
    raise AxiomError(Code.NOT_FOUND, message)


def _clean_commit(store: Store) -> str:
    commit = checkout_of(store.root).commit
    if commit is None:
        message = "A skill's evidence is tied to a git commit, and there is none. Commit first."
        raise AxiomError(Code.GIT_NOT_REPO, message)
    if paths := uncommitted_paths(store.root):
        message = f"The tree has uncommitted changes: {some(paths)}. Commit them, then test again."
        raise AxiomError(Code.GIT_DIRTY, message)
    return commit
