"""An edit's way from the hook to the journal, by every road."""

import pytest

from axiom_tui.review.gate import handoff
from axiom_tui.review.policy.waivers import check, waive
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.cli import apply, roll_back, states
from tests.support.hook_payloads import creation, payload
from tests.support.projects import write_files
from tests.support.reviewer import reviewing
from tests.support.scripted_agent import Agent

pytestmark = pytest.mark.processes

OLD, NEW = b"rate = 19\n", b"rate = 21\n"


@pytest.fixture(autouse=True)
def _cart(root):
    write_files(root, {"cart.py": OLD})


def edit(root, old="19", new="21", **more):
    arguments = {"file_path": str(root / "cart.py"), "old_string": old, "new_string": new}
    return payload("claude", root, "Edit", arguments, **more)


def cart(root):
    return (root / "cart.py").read_bytes()


def digest_named(cli, root, name):
    plans = cli(root, "list", "--json").json["plans"]
    return next(each["manifestDigest"] for each in plans if each["name"] == name)


@pytest.fixture
def allowed(watched, hook, cli):
    """The digest of an edit that the hook has just let the tool make."""
    held = hook(edit(watched))
    digest = held.waits(watched)
    apply(cli, watched, digest)
    assert held.allows()
    assert cart(watched) == OLD
    assert states(cli, watched) == {"edit-cart-py": "approved"}
    return digest


async def test_approved_by_keys_written_by_the_tool_and_settled_by_the_app(root, hook, cli):
    """The project has no store at first, and the after event never comes."""
    async with reviewing(root) as reviewer:
        held = hook(edit(root), "--root", root)
        await reviewer.sees("rate = 21")
        await reviewer.rest()
        await reviewer.press("a")
        await reviewer.confirm(digest := held.waits(root))
        assert held.allows()
        assert cart(root) == OLD
        write_files(root, {"cart.py": NEW})
        await reviewer.sees("applied", "journal")
    assert roll_back(cli, root, digest).code == 0
    assert cart(root) == OLD


def test_the_after_event_journals_the_write_with_its_copies(allowed, root, hook, cli):
    write_files(root, {"cart.py": NEW})
    assert hook(edit(root, after=True)).reply() is None
    assert states(cli, root) == {"edit-cart-py": "applied"}
    assert cli(root, "verify").code == 0
    assert roll_back(cli, root, allowed).code == 0
    assert cart(root) == OLD


@pytest.mark.parametrize("written", [b"rate = 22\n", b"line\n" * 1_000_000], ids=["small", "large"])
def test_a_different_write_is_journaled_as_it_is(written, allowed, root, hook, cli):
    write_files(root, {"cart.py": written})
    assert "differs" in str(hook(edit(root, after=True)).reply())
    assert states(cli, root) == {"edit-cart-py": "diverged", "as-written-edit-cart-py": "applied"}
    assert cart(root) == written
    assert cli(root, "verify").code == 0
    assert roll_back(cli, root, digest_named(cli, root, "as-written-edit-cart-py")).code == 0
    assert cart(root) == OLD


def test_a_failed_tool_uses_up_only_its_own_approval(allowed, root, hook, cli):
    failure = {"hook_event_name": "PostToolUseFailure"}
    assert hook(edit(root, new="99", **failure)).reply() is None
    assert states(cli, root) == {"edit-cart-py": "approved"}
    assert hook(edit(root, **failure)).reply() is None
    assert states(cli, root) == {"edit-cart-py": "pending"}


def test_an_edit_that_reaches_the_hook_twice_is_approved_once(allowed, root, hook):
    assert hook(edit(root)).allows()


def test_the_next_edit_builds_on_one_whose_after_event_never_came(allowed, root, hook, cli):
    following = hook(edit(root, old="21", new="23"))
    write_files(root, {"cart.py": NEW})
    digest = following.waits(root)
    plans = cli(root, "list", "--json").json["plans"]
    found = {each["manifestDigest"]: each["state"] for each in plans}
    assert found == {allowed: "applied", digest: "pending"}


def test_an_approval_ends_when_its_agent_has_moved_on(allowed, root, cli, monkeypatch):
    agent, other = Agent(root), ("Write", {"file_path": "cart.py", "content": "rate = 0\n"})
    agent.seconds = 0
    monkeypatch.setattr(handoff, "QUIET_SECONDS", 3600)
    assert "has yet to land" in agent.use(*other, "false")
    assert states(cli, root) == {"edit-cart-py": "approved"}
    monkeypatch.setattr(handoff, "QUIET_SECONDS", 0)
    assert "keep waiting" in agent.use(*other, "false")
    plans = cli(root, "list", "--json").json["plans"]
    assert {each["manifestDigest"] == allowed: each["state"] for each in plans} == {
        True: "superseded",
        False: "pending",
    }


def test_an_approval_after_the_deadline_applies_and_the_retry_is_told(watched, hook, cli):
    held = hook(edit(watched), deadline=1.5)
    assert "Repeat" in held.denial()
    retry = hook(edit(watched))
    digest = retry.waits(watched)
    assert states(cli, watched) == {"edit-cart-py": "pending"}
    retry.close()
    assert apply(cli, watched, digest).json["status"] == "applied"
    assert cart(watched) == NEW
    assert "already written" in hook(edit(watched)).denial()


def test_a_write_after_the_hook_was_killed_is_flagged_and_can_be_undone(watched, hook, cli):
    held = hook(edit(watched))
    held.waits(watched)
    held.close()
    write_files(watched, {"cart.py": NEW})
    assert "without the reviewer's approval" in str(hook(edit(watched, after=True)).reply())
    assert states(cli, watched)["edit-cart-py"] == "diverged"
    assert roll_back(cli, watched, digest_named(cli, watched, "as-written-edit-cart-py")).code == 0
    assert cart(watched) == OLD


def test_with_no_app_the_agent_stops_and_later_learns_of_the_rejection(unwatched, hook, cli):
    reason = hook(edit(unwatched)).denial()
    assert "Do not retry" in reason
    assert "ask your user" in reason
    cli(unwatched, "reject", digest_named(cli, unwatched, "edit-cart-py"), "-m", "Keep \x1b[2J19.")
    assert hook(edit(unwatched)).denial().endswith("Their reason: Keep ‹ESC›[2J19.")


def test_a_failing_plan_is_shown_and_the_agent_is_told_what_to_change(watched, hook, cli):
    secret = "AKIA" + "Q7RZ2M4XK9PLW3TD"
    reason = hook(edit(watched, new=f'"{secret}"')).denial()
    assert "content.noSecrets" in reason
    assert secret not in reason
    assert states(cli, watched) == {"edit-cart-py": "pending"}


def test_a_waived_finding_lets_the_edit_land(watched, hook, cli):
    write_files(watched, {"keys.py": "old\n"})
    secret = "AKIA" + "Q7RZ2M4XK9PLW3TD"
    sent = payload("claude", watched, *creation("claude", watched, "keys.py", secret))
    assert "an AWS access key" in hook(sent).denial()
    digest = digest_named(cli, watched, "edit-keys-py")
    with Project(watched) as project:
        plan = plan_state_of(project.store, digest)
        (finding,) = check(project, plan.bundle).findings
        waive(project.store, plan, finding, project.actor("tui"), "A fixture.", permanent=False)
    retry = hook(sent)
    retry.waits(watched)
    apply(cli, watched, digest)
    assert retry.allows()


def test_the_profile_is_the_floor(watched, hook):
    sent = payload("cursor", watched, "Delete", {"file_path": str(watched / "cart.py")})
    assert "manifest.noDeletes" in hook(sent, "--profile", "strict").reply()["agent_message"]


def test_a_file_that_changes_during_the_wait_ends_it(watched, hook):
    held = hook(edit(watched))
    held.waits(watched)
    write_files(watched, {"cart.py": "rate = 19  # mine\n"})
    assert "a file changed" in held.denial()


def test_parallel_edits_get_their_own_answers(watched, hook, cli):
    one = hook(edit(watched))
    other = hook(payload("claude", watched, *creation("claude", watched, "b.txt", "b")))
    one.waits(watched, count=2)
    cli(watched, "reject", digest_named(cli, watched, "create-b-txt"), "-m", "No.")
    assert other.denial().endswith("No.")
    assert one.process.poll() is None
    apply(cli, watched, digest_named(cli, watched, "edit-cart-py"))
    assert one.allows()


def test_an_edit_that_changes_nothing_needs_no_review(unwatched, hook, cli):
    assert hook(edit(unwatched, new="19")).reply() is None
    assert states(cli, unwatched) == {}


def test_a_freeze_ends_the_wait_and_meets_the_next_edit_with_its_reason(watched, hook, cli):
    held = hook(edit(watched))
    held.waits(watched)
    cli(watched, "freeze", "-m", "Checkout is down")
    assert "Checkout is down" in held.denial()
    assert "Checkout is down" in hook(edit(watched, new="22")).denial()


def test_rolling_back_what_was_written_instead_settles_the_divergence(allowed, root, hook, cli):
    write_files(root, {"cart.py": b"rate=21\n"})
    hook(edit(root, after=True)).reply()
    roll_back(cli, root, digest_named(cli, root, "as-written-edit-cart-py"))
    with Project(root) as project:
        assert not plan_state_of(project.store, allowed).in_inbox
    assert cli(root, "dismiss", allowed, "--json").refusal == (1, "ERR_CONFLICT")


def test_a_write_after_its_approval_was_withdrawn_is_flagged_and_can_be_undone(
    allowed, root, hook, cli
):
    cli(root, "dismiss", allowed)
    write_files(root, {"cart.py": NEW})
    assert "without the reviewer's approval" in str(hook(edit(root, after=True)).reply())
    assert "cart.py was not written as approved" in cli(root, "status").out
    assert roll_back(cli, root, digest_named(cli, root, "as-written-edit-cart-py")).code == 0
    assert cart(root) == OLD


def test_a_rejected_edit_that_a_person_then_makes_is_not_the_agents(watched, hook, cli):
    held = hook(edit(watched))
    cli(watched, "reject", held.waits(watched), "-m", "I will do it")
    held.denial()
    write_files(watched, {"cart.py": NEW})
    assert hook(edit(watched, after=True)).reply() is None
    assert states(cli, watched) == {"edit-cart-py": "rejected"}


async def test_comments_reach_an_agent_whose_write_diverged(unwatched, hook):
    async with reviewing(unwatched) as reviewer:
        held = hook(edit(unwatched))
        await reviewer.sees("rate = 21")
        await reviewer.press("c", *"Add a test", "enter", "a")
        await reviewer.confirm(held.waits(unwatched))
        assert held.allows()
        write_files(unwatched, {"cart.py": b"rate=21\n"})
        assert "Add a test" in str(hook(edit(unwatched, after=True)).reply())
        await reviewer.sees("was not written as approved")
