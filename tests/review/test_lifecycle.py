"""A plan's life, from sealing to its decision and round again."""

import shutil

import pytest

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate import reject
from axiom_tui.review.history.descriptions import story_of, warning_of
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.maintenance.fsck import status_of, verify
from axiom_tui.review.state.lifecycle import remember_shown
from axiom_tui.review.state.project import Project
from axiom_tui.store.axiom.lock import locked
from tests.support.axiom_server import axiom_applies, axiom_stores, compiled
from tests.support.decisions import ADA, approving, plan, rejecting, rolling_back, state
from tests.support.projects import applied, sealed, write_files


def inbox(store):
    return {plan.name: plan.state for plan in status_of(store).inbox}


def test_a_digest_recurs_and_each_occurrence_has_its_own_approval(root, store):
    write_files(root, {"flag": "off"})
    bundles = [applied(root, f"turn-{to}", {"flag": to}) for to in ("on", "off", "on", "off")]

    digests = [bundle.manifest_digest for bundle in bundles]
    assert digests[:2] == digests[2:]
    entries = whole_history(store)[::-1]
    assert [(entry.seq, entry.digest) for entry in entries] == list(enumerate(digests, 1))
    assert len({entry.decision.review for entry in entries}) == 4
    written = [details_of(store, entry).preview.files[0].contents() for entry in entries]
    assert written == [(b"off", b"on"), (b"on", b"off")] * 2
    assert inbox(store) == {}
    assert verify(store).damage == []


def test_an_approval_is_used_once(root, project, store):
    write_files(root, {"flag": "off"})
    turn_on = applied(root, "turn-on", {"flag": "on"})
    assert approving(project, turn_on).status == "noop"

    write_files(root, {"flag": "off"})
    assert approving(project, turn_on).error.code == Code.PREIMAGE_CHANGED
    sealed(root, "turn-on", {"flag": "on"})

    assert inbox(store) == {"turn-on": "pending"}
    assert (root / "flag").read_text() == "off"
    assert len(store.decisions.all()) == 1


def test_sealing_a_waiting_digest_opens_no_second_review(root, store):
    bundle = sealed(root, "add", {"a": "1"})
    first = plan(store, bundle).review

    sealed(root, "add", {"a": "1"})
    axiom_stores(root, bundle, seconds_later=5)

    assert plan(store, bundle).review == first
    assert store.reviews.undecided() == [first]


def test_sealing_a_digest_while_it_is_written_opens_no_second_review(root, project, store):
    bundle = sealed(root, "add", {"a": "1"})

    def seal_again(activity, done, total):
        if activity == "Writing":
            sealed(root, "add", {"a": "1"})

    assert approving(project, bundle, progress=seal_again).status == "applied"
    assert state(store, bundle) == "applied"


@pytest.mark.parametrize("by_axiom", [False, True])
@pytest.mark.parametrize("decided", ["rejected", "dismissed", "rolled-back"])
def test_sealing_a_decided_digest_opens_a_new_review(root, project, store, decided, by_axiom):
    bundle = sealed(root, "add", {"a": "1"})
    if decided == "rejected":
        rejecting(store, bundle)
    elif decided == "dismissed":
        reject.dismiss(store, plan(store, bundle), ADA)
    else:
        approving(project, bundle)
        rolling_back(store, bundle)
    assert state(store, bundle) == decided
    assert inbox(store) == {}

    if by_axiom:
        axiom_stores(root, bundle, seconds_later=5)
    else:
        sealed(root, "add", {"a": "1"})

    assert inbox(store) == {"add": "pending"}
    assert approving(project, bundle).status == "applied"
    first, *_, last = store.decisions.all()
    assert first.review != last.review


@pytest.mark.parametrize("copy", [shutil.copy, shutil.copy2])
def test_a_copied_store_keeps_its_decisions(root, store, tmp_path, copy):
    refused = sealed(root, "refused", {"a": "1"})
    rejecting(store, refused)
    undone = applied(root, "undone", {"b": "1"})
    rolling_back(store, undone)
    store.close()

    shutil.copytree(root, tmp_path / "copy", copy_function=copy)

    with Project(tmp_path / "copy") as other:
        assert [state(other.store, each) for each in (refused, undone)] == [
            "rejected",
            "rolled-back",
        ]
        assert inbox(other.store) == {}


@pytest.mark.parametrize(
    ("agent", "run", "path", "expected"),
    [
        ("ax", "1", "a", "superseded"),
        ("ax", "1", "b", "pending"),
        ("ax", "2", "a", "pending"),
        ("other", "1", "a", "pending"),
        ("ax", None, "a", "pending"),
    ],
)
def test_only_an_overlapping_plan_of_the_same_run_supersedes(
    root, store, agent, run, path, expected
):
    first = sealed(root, "first", {"a": "1"}, agent="ax", run="1")
    second = sealed(root, "second", {path: "2"}, agent=agent, run=run)

    assert state(store, first) == expected
    assert state(store, second) == "pending"


def test_a_superseded_plan_is_not_applied_until_it_is_reopened(root, project, store):
    first = sealed(root, "first", {"a": "1"}, agent="ax", run="1")
    sealed(root, "second", {"a": "2"}, agent="ax", run="1")
    assert approving(project, first).status == "failed"
    assert not (root / "a").exists()

    reject.reopen(store, plan(store, first), ADA)

    assert approving(project, first).status == "applied"


def test_a_reopened_plan_still_belongs_to_its_run(root, store):
    first = sealed(root, "first", {"a": "1"}, agent="ax", run="1")
    rejecting(store, first)
    reject.reopen(store, plan(store, first), ADA)
    assert [entry.event for entry in whole_history(store)] == ["reopened", "rejected"]

    sealed(root, "second", {"a": "2"}, agent="ax", run="1")

    assert state(store, first) == "superseded"


def test_a_reopened_plan_is_still_bound_to_the_tree_that_was_shown(root, project, store):
    write_files(root, {"a": "old"})
    bundle = axiom_stores(root, compiled(root, "rootless", {"a": "new"}, pre_image=False))
    remember_shown(store, plan(store, bundle))
    rejecting(store, bundle)
    write_files(root, {"a": "by hand"})
    reject.reopen(store, plan(store, bundle), ADA)

    assert approving(project, bundle).error.code == Code.PREIMAGE_CHANGED


def test_a_rolled_back_plan_without_pre_image_never_lands_on_a_later_edit(root, project, store):
    write_files(root, {"a": "old"})
    bundle = axiom_stores(root, compiled(root, "rootless", {"a": "new"}, pre_image=False))
    approving(project, bundle)
    rolling_back(store, bundle)

    write_files(root, {"a": "by hand"})
    assert approving(project, bundle).error.code == Code.PREIMAGE_CHANGED
    write_files(root, {"a": "old"})
    assert approving(project, bundle).status == "applied"


@pytest.mark.parametrize("moment", ["Checking", "Keeping copies"])
def test_a_rejection_before_the_approval_is_recorded_wins(root, project, store, moment):
    bundle = sealed(root, "add", {"a": "1"})

    def reject_elsewhere(activity, done, total):
        if activity == moment:
            with Project(root) as other:
                rejecting(other.store, bundle)

    assert approving(project, bundle, progress=reject_elsewhere).status == "failed"
    assert not (root / "a").exists()
    assert [decision.action for decision in store.decisions.all()] == ["reject"]
    assert state(store, bundle) == "rejected"


def test_a_rejection_after_the_approval_is_recorded_loses(root, project, store):
    bundle = sealed(root, "add", {"a": "1"})
    seen = plan(store, bundle)
    refused = []

    def reject_elsewhere(activity, done, total):
        if activity == "Writing":
            with Project(root) as other, pytest.raises(AxiomError) as raised:
                reject.reject(other.store, seen, ADA, "No.")
            refused.append(raised.value.code)

    assert approving(project, bundle, progress=reject_elsewhere).status == "applied"
    assert refused == [Code.LOCKED]
    with pytest.raises(AxiomError, match="already applied"):
        reject.reject(store, seen, ADA, "No.")
    assert [decision.action for decision in store.decisions.all()] == ["approve"]


def test_an_apply_that_undoes_itself_leaves_the_plan_waiting(root, project, store):
    bundle = sealed(root, "add", {"a": "1", "b": "2"})

    def get_in_the_way(activity, done, total):
        if (activity, done) == ("Writing", 1):
            write_files(root, {"b": "by hand"})

    assert approving(project, bundle, progress=get_in_the_way).status == "rolled-back"
    assert not (root / "a").exists()
    assert inbox(store) == {"add": "stale"}
    assert [entry.event for entry in whole_history(store)] == ["undone"]
    (root / "b").unlink()
    assert approving(project, bundle).status == "applied"


def test_a_foreign_apply_of_a_rejected_plan_is_marked(root, store):
    bundle = sealed(root, "add", {"a": "1"})
    rejection = rejecting(store, bundle)

    axiom_applies(root, bundle, {"a": "1"})

    entry = whole_history(store)[0]
    assert entry.event == "applied"
    assert entry.decision is None
    assert entry.overrides == rejection
    assert "after a rejection" in warning_of(entry)
    assert "outside this review" in story_of(entry)[0]
    assert state(store, bundle) == "applied"
    assert inbox(store) == {}


def test_a_foreign_apply_of_a_reopened_plan_is_not_marked(root, store):
    bundle = sealed(root, "add", {"a": "1"})
    rejecting(store, bundle)
    reject.reopen(store, plan(store, bundle), ADA)

    axiom_applies(root, bundle, {"a": "1"})

    assert [entry.overrides for entry in whole_history(store)] == [None] * 3


def test_an_unfinished_journal_is_an_interruption_only_once_its_writer_is_gone(root, store):
    bundle = compiled(root, "add", {"a": "1"})
    with locked(store.tree, bundle.manifest_digest):
        axiom_applies(root, bundle, {"a": "1"}, phase="committing")
        assert plan(store, bundle).being_written

    assert state(store, bundle) == "interrupted"
