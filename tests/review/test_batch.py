"""Several entries of the inbox, approved under one digest."""

import threading

import pytest

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import Comment
from axiom_tui.review.batch.combine import combine
from axiom_tui.review.batch.preview import preview_of_batch
from axiom_tui.review.decide import approve_together
from axiom_tui.review.feedback.wait import answer_for, await_answer
from axiom_tui.review.gate.submit import receive
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.policy.freeze import freeze
from axiom_tui.review.policy.waivers import waive
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo.apply import UndoRequest, carry_out, undo_plan_for
from axiom_tui.review.undo.recover import recover
from axiom_tui.review.undo.request import request_undo
from axiom_tui.store.presence import Waiter
from tests.support.agent_turns import works
from tests.support.decisions import ADA, approving_together, batch_of, plan, rejecting, state
from tests.support.faults import crash_before, needs_fork
from tests.support.projects import applied, sealed, write_files
from tests.support.workspaces import LINES, Run, committed
from tests.support.writes import (
    Link,
    before_step,
    chain_states,
    contents,
    damage,
    loose_ends,
    rootless,
)

TOKEN = "ghp_" + "Zq8Lw3Xn5Rt7Yb2Kd9Vm4Hs6Jc1Pf0GaE3uT"


def edited(*numbers):
    text = LINES
    for number in numbers:
        text = text.replace(f"line {number}\n", f"edit {number}\n")
    return text.encode()


def undo(store, entry):
    request = UndoRequest(entry, "merge")
    carry_out(store, request, undo_plan_for(store, request).change_set.digest, WriteContext(ADA))


def obstacles(batch):
    return {each.plan.name: each.error.message for each in batch.obstacles}


@pytest.fixture
def pair(root):
    """Two plans that change one file, and each add one to a new folder."""
    write_files(root, {"a.txt": LINES})
    return [
        sealed(root, "first", {"a.txt": edited(2), "new/one": "1"}, agent="x", run="s1"),
        sealed(root, "second", {"a.txt": edited(9), "new/two": "2"}, agent="y", run="s2"),
    ]


def test_each_member_lands_with_an_entry_of_its_own(root, project, store, pair):
    write_files(root, {"a.txt": edited(18)})
    store.comments.save(
        plan(store, pair[1]).review.id, Comment("new/two", "new", 1, 1, "2", "Name it.")
    )
    batch = batch_of(project, *reversed(pair))
    shown = {file.path: file.contents() for file in preview_of_batch(project, batch).files}
    assert shown["a.txt"] == (edited(18), edited(2, 9, 18))
    assert contents(root) == {"a.txt": edited(18)}

    approving_together(project, batch)

    assert contents(root) == {path: new for path, (_, new) in shown.items()}
    whole, second, first = store.operations.history()
    assert (whole.event, whole.digest, whole.name) == ("combined", batch.digest, "2 plans together")
    assert [(each.name, each.decision.actor, each.agent) for each in (first, second)] == [
        ("first", ADA, "x"),
        ("second", ADA, "y"),
    ]
    assert [change.path for change in store.changes.of(second.id)] == ["a.txt", "new/two"]
    answers = [answer_for(store, each.manifest_digest) for each in pair]
    assert [each.state for each in answers] == ["applied", "applied"]
    assert "Name it." in answers[1].feedback
    assert "a.txt had changed meanwhile" in answers[1].feedback
    assert all(store.journals.has_marker(each.digest) for each in (first, second))
    assert all(store.journals.has_backup(each.digest) for each in (first, second))
    assert chain_states(root) == ["committed", "committed"]
    assert damage(root) == loose_ends(root) == Inbox(store).scan_all() == []


def test_one_member_is_taken_back_and_then_the_rest(root, project, store, pair):
    third = sealed(root, "third", {"new/three": "3"})
    batch = batch_of(project, *pair, third)
    approving_together(project, batch)
    whole, _, _, first = store.operations.history()
    applied(root, "later", {"later": "stays"})

    undo(store, first)
    assert contents(root).keys() == {"a.txt", "new/two", "new/three", "later"}
    assert contents(root)["a.txt"] == edited(9)
    assert plan_state_of(store, batch.digest).state == "applied"

    undo(store, whole)
    assert contents(root) == {"a.txt": edited(), "later": b"stays"}
    assert not (root / "new").exists()
    assert plan_state_of(store, batch.digest).state == "rolled-back"
    assert damage(root) == []


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda root, store, pair: write_files(root, {"a.txt": edited(18)}),
        lambda root, store, pair: (root / "a.txt").chmod(0o600),
        lambda root, store, pair: write_files(root, {"new/two": "mine"}),
        lambda root, store, pair: rejecting(store, pair[1]),
        lambda root, store, pair: sealed(root, "newer", {"new/one": "!"}, agent="x", run="s1"),
        lambda root, store, pair: freeze(store, WriteContext(ADA, "Incident.")),
    ],
    ids=["edit", "chmod", "new file", "rejection", "newer plan", "freeze"],
)
def test_nothing_is_written_after_a_change(root, project, store, pair, meanwhile):
    batch = batch_of(project, *pair)
    meanwhile(root, store, pair)
    before = contents(root)
    with pytest.raises(AxiomError, match="was shown"):
        approving_together(project, batch)
    assert contents(root) == before
    assert chain_states(root) == []


def test_it_takes_a_person_and_the_digest_of_the_whole(root, project, pair):
    batch = batch_of(project, *pair)
    with pytest.raises(AxiomError, match="not the whole digest"):
        approve_together(project, batch, pair[0].manifest_digest, WriteContext(ADA))
    with pytest.raises(AxiomError, match="Only a person"):
        approve_together(project, batch, batch.digest, WriteContext(AUTOMATIC))
    assert contents(root) == {"a.txt": edited()}


def test_a_rejection_just_before_the_files_move_stops_them_all(root, project, store, pair):
    batch = batch_of(project, *pair)
    reject = before_step("Keeping copies", 0, lambda: rejecting(store, pair[1]))
    with pytest.raises(AxiomError, match="second was decided by someone else"):
        approving_together(project, batch, reject)
    assert contents(root) == {"a.txt": edited()}
    assert [state(store, each) for each in pair] == ["pending", "rejected"]
    assert damage(root) == loose_ends(root) == []


def test_what_is_in_the_way_is_named_and_the_rest_lands(root, project, store, pair):
    write_files(root, {"b.txt": "old\n"})
    others = [
        sealed(root, "rival", {"a.txt": LINES.replace("line 2\n", "other\n")}),
        sealed(root, "stale", {"b.txt": "planned\n"}),
        sealed(root, "leak", {"a.txt": f"{LINES}token = '{TOKEN}'\n"}),
        sealed(root, "again", {"new/one": "1"}),
        sealed(root, "under-a-file", {"new/one/inner": "1"}),
        sealed(root, "over-a-folder", {"new": "1"}),
    ]
    write_files(root, {"b.txt": "by hand\n"})
    batch = batch_of(project, *pair, *others)
    found = obstacles(batch)
    assert "with a.txt as changed by first, second. Approve the others" in found.pop("rival")
    assert "conflicts with later edits to b.txt" in found.pop("stale")
    assert "The checks fail" in found.pop("leak")
    assert "is in first. Dismiss it." in found.pop("again")
    assert "cannot stand beside new/one" in found.pop("under-a-file")
    assert "Its new cannot stand beside" in found.pop("over-a-folder")
    assert not found

    approving_together(project, batch)
    assert contents(root)["a.txt"] == edited(2, 9)
    assert all(plan(store, each).waiting for each in others)


def test_a_members_own_checks_see_the_bytes_that_land(root, project):
    write_files(root, {"a.txt": LINES})
    limit = {"id": "small", "predicate": "content.maxBytes", "params": {"max": len(LINES) + 5}}
    strict = sealed(root, "strict", {"a.txt": edited(2)}, checks=[limit])
    long = sealed(root, "long", {"a.txt": LINES + "a good deal more\n"})
    batch = batch_of(project, strict, long)
    assert "with what long changes in a.txt" in obstacles(batch)["strict"]
    assert [each.name for each in batch.plans] == ["long"]


def test_a_waiver_covers_its_own_secret_only(root, project, store):
    write_files(root, {"a.txt": LINES})
    waived = sealed(root, "waived", {"a.txt": f"token = '{TOKEN}'\n{LINES}"})
    innocent = sealed(root, "innocent", {"a.txt": edited(9)})
    copy = sealed(root, "copy", {"b.txt": f"token = '{TOKEN}'\n"})
    for finding in assess(project, plan(store, waived)).report.findings:
        waive(store, plan(store, waived), finding, ADA, "A sample.", permanent=False)
    batch = batch_of(project, waived, innocent, copy)
    assert list(obstacles(batch)) == ["copy"]
    approving_together(project, batch)
    assert contents(root) == {"a.txt": f"token = '{TOKEN}'\n".encode() + edited(9)}


def test_a_plan_without_a_base_does_not_wipe_an_earlier_member(root, project, store, pair):
    baseless = rootless(root, {"a.txt": edited(15)})
    receive(store, baseless, "z", "s3")
    approving_together(project, batch_of(project, pair[0], baseless))
    assert contents(root)["a.txt"] == edited(2, 15)


def test_a_mode_and_crlf_survive_the_merge(root, project):
    def crlf(*numbers):
        return b"\xef\xbb\xbf" + edited(*numbers).replace(b"\n", b"\r\n")

    write_files(root, {"run": crlf()})
    (root / "run").chmod(0o640)
    chmod = sealed(root, "chmod", {"run": crlf(1)}, executable=["run"])
    approving_together(project, batch_of(project, chmod, sealed(root, "edit", {"run": crlf(2)})))
    assert contents(root) == {"run": crlf(1, 2)}
    assert (root / "run").stat().st_mode & 0o777 == 0o750


def test_two_projects_are_refused(root, tmp_path, project, store, pair):
    other = tmp_path / "other"
    other.mkdir()
    bundle = sealed(other, "elsewhere", {"b": "b"})
    with Project(other) as second, pytest.raises(AxiomError, match="one project at a time"):
        combine(project, [plan(store, pair[0]), plan(second.store, bundle)])


def test_a_waiting_agent_hears_of_nothing_but_the_approval(root, project, store, pair):
    batch, heard = batch_of(project, *pair), []

    def wait():
        with Project(root) as own:
            waiter = Waiter(pair[1].manifest_digest, "y", writes=True)
            heard.append(await_answer(own.store, waiter, 20).state)

    def look():
        heard.append([(each.state, each.being_written) for each in Inbox(store).scan()])

    agent = threading.Thread(target=wait)
    agent.start()
    approving_together(project, batch, before_step("Writing", 2, look))
    agent.join()
    assert heard == [[("pending", True)] * 3, "applied"]


@needs_fork
def test_recovering_any_member_recovers_them_all(root, project, store, pair):
    def write(progress):
        with Project(root) as own:
            approving_together(own, batch_of(own, *pair), progress)

    crash_before("Writing", 2, write)
    assert [state(store, each) for each in pair] == ["interrupted", "interrupted"]
    recover(store, WriteContext(ADA), only=pair[1].manifest_digest)
    assert contents(root) == {"a.txt": edited()}
    assert [(each.name, each.state) for each in Inbox(store).scan_all()] == [
        ("second", "pending"),
        ("first", "pending"),
    ]
    approving_together(project, batch_of(project, *pair))
    assert contents(root)["a.txt"] == edited(2, 9)
    assert damage(root) == []


def test_an_agents_undo_request_joins_unless_it_needs_merging(root, project, store):
    write_files(root, {"a.txt": LINES})
    bad = applied(root, "bad", {"a.txt": edited(2), "made/file": "x"})
    earlier = sealed(root, "earlier", {"a.txt": edited(2, 5)})
    entry = store.operations.latest(bad.manifest_digest)
    request = plan_state_of(store, request_undo(store, entry, "x", "s1"))
    later = sealed(root, "later", {"a.txt": edited(2, 9)})
    assert (
        "An undo cannot be merged" in obstacles(batch_of(project, earlier, request))[request.name]
    )

    approving_together(project, batch_of(project, request, later))
    assert contents(root) == {"a.txt": edited(9)}
    assert not (root / "made").exists()
    assert state(store, bad) == "rolled-back"
    assert damage(root) == []


@pytest.mark.parametrize("with_a_plan", [False, True])
def test_unreviewed_work_is_kept_and_taken_back_with_the_rest(root, project, store, with_a_plan):
    committed(root, {"a.txt": LINES})
    works(root, "One", "echo one >> a.txt", session="s1")
    works(root, "Two", "echo two >> a.txt", session="s2")
    if with_a_plan:
        sealed(root, "three", {"a.txt": f"{LINES}one\ntwo\nthree\n"})
    batch = batch_of(project, *Inbox(store).scan())
    work, *planned = preview_of_batch(project, batch).files
    assert work.contents() == (edited(), edited() + b"one\ntwo\n")
    assert (work.remark, len(planned)) == (("written already", 1) if with_a_plan else ("", 0))

    approving_together(project, batch)
    assert Inbox(store).scan() == damage(root) == []
    assert contents(root)["a.txt"].endswith(b"three\n" if with_a_plan else b"two\n")
    undo(store, store.operations.history()[0])
    assert contents(root) == {"a.txt": edited()}


def test_workspaces_land_together_and_catch_up(root, project, store):
    committed(root, {"a.txt": LINES})
    one, two = Run(project, "one"), Run(project, "two")
    one.edit("a.txt", "line 2", "edit 2")
    two.turn("ln -s a.txt link; sed -i s/line.9/edit\\ 9/ a.txt")
    bundle = sealed(root, "bundle", {"a.txt": edited(15)})

    approving_together(project, batch_of(project, one.plan, two.plan, bundle))

    assert contents(root) == {"a.txt": edited(2, 9, 15), "link": Link("a.txt")}
    for run in (one, two):
        assert not store.reviews.to_carry_back(run.workspace.name)
        run.prompt()
        assert contents(run.folder) == contents(root)
        assert run.stop() is None
    assert damage(root) == []
