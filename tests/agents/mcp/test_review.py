"""Under `review`, nothing is written until a person says so, and the agent hears what they said."""

import asyncio
import json

from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.model.errors import Code
from axiom_tui.model.plan import Plan
from axiom_tui.review.policy.waivers import check, waive
from axiom_tui.review.state.project import Project
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import Presence
from tests.support import person
from tests.support.mcp_client import AGENT, agent_in_memory, confirming, held
from tests.support.projects import applied, files_of, plan_document, write_files

SECRET = "AKIA" + "Q7" * 8
NOTE = [{"path": "note.txt", "content": "new\n"}]


async def test_after_the_wait_apply_is_pending_and_review_wait_takes_over(root):
    async with agent_in_memory(root, wait=0.05) as agent:
        digest = await agent.seals(root, "note", {"a.txt": "a\n"})
        error = await agent.is_refused("apply", **confirming(digest))
        assert error["code"] == "ERR_CONFIRM_DIGEST_MISMATCH"
        assert error["details"]["reason"] == "pending"
        assert "axiom_review_wait" in error["message"]
        assert f"Ask your user to open `axiom-tui --root {root}`" in error["message"]

        with Presence(DataDir(root)):
            waiting = await agent.gets("review_wait", manifestDigest=digest)
        assert waiting["status"] == "pending"
        assert waiting["appOpen"] is True
        assert "Ask your user" not in waiting["message"]
        assert files_of(root) == {}

        person.approves(root, digest)
        answer = await agent.gets("review_wait", manifestDigest=digest.removeprefix("sha256:"))
        assert answer["status"] == "applied"
        assert answer["decision"]["by"] == "Ada"
        assert answer["result"]["files"][0]["path"] == "a.txt"
        assert await agent.gets("review_wait", manifestDigest=digest) == answer


async def test_a_rejection_stands_until_the_plan_is_sealed_again(root):
    async with agent_in_memory(root) as agent:
        bundle = await agent.gets("plan_compile", plan=plan_document(root, "note", {"a": "a"}))
        digest = bundle["manifestDigest"]
        applying, _ = await held(root, agent.is_refused("apply", **confirming(digest)))
        person.rejects(root, digest, "Call it b")
        error = await applying
        assert error["code"] == "ERR_CONFIRM_DIGEST_MISMATCH"
        assert error["details"]["reason"] == "rejected"
        assert error["details"]["decision"]["reason"] == "Call it b"
        assert "Call it b" in error["message"]

        assert await agent.is_refused("apply", bundle=bundle, confirmDigest=digest) == error
        assert "Call it b" in (await agent.gets("apply_dry_run", bundle=digest))["error"]["message"]
        assert person.sees(root, digest).state == "rejected"

        assert await agent.seals(root, "note", {"a": "a"}) == digest
        answer = await agent.gets("review_wait", manifestDigest=digest, timeoutMs=0)
        assert answer["status"] == "pending"


async def test_a_confirming_write_gets_the_decision_about_its_preview(root):
    write_files(root, {"note.txt": "old\n"})
    (root / "note.txt").chmod(0o755)
    other = [{"path": "other.txt", "content": "x"}]
    async with agent_in_memory(root) as agent:
        preview = await agent.gets("write", files=NOTE, intent="Refresh it")
        assert preview["status"] == "preview"
        assert preview["checks"]["verdict"] == "pass"
        assert "-old\n+new\n" in preview["diff"]
        digest = preview["manifestDigest"]
        person.approves(root, digest)
        again = {"files": NOTE, "intent": "Refresh it", "confirmDigest": digest}
        assert (await agent.gets("write", **again))["status"] == "applied"
        assert (await agent.gets("write", **again))["status"] == "noop"
        error = await agent.is_refused("write", **again | {"files": other})
        assert error["details"]["reason"] == "mismatch"

        unwanted = (await agent.gets("write", files=other))["manifestDigest"]
        person.rejects(root, unwanted, "No")
        error = await agent.is_refused("write", files=other, confirmDigest=unwanted)
        assert error["details"]["reason"] == "rejected"
        assert (await agent.gets("status"))["waiting"] == []
    assert files_of(root) == {"note.txt": (b"new\n", 0o755)}


async def test_a_held_write_returns_its_result_and_a_moved_tree_needs_a_new_preview(root):
    async with agent_in_memory(root) as agent:
        digest = (await agent.gets("write", files=NOTE))["manifestDigest"]
        write_files(root, {"note.txt": "mine\n"})
        error = await agent.is_refused("write", files=NOTE, confirmDigest=digest)
        assert error["code"] == "ERR_CONFIRM_DIGEST_MISMATCH"

        digest = (await agent.gets("write", files=NOTE))["manifestDigest"]
        writing, _ = await held(root, agent.gets("write", files=NOTE, confirmDigest=digest))
        await asyncio.to_thread(person.approves, root, digest)
        result = await writing
        assert result["status"] == "applied"
        assert result["checks"]["verdict"] == "pass"
        assert (await agent.gets("status"))["lastApplied"]["manifestDigest"] == digest


async def test_failing_checks_return_at_once_and_a_persons_waiver_lets_the_plan_wait(root):
    async with agent_in_memory(root) as agent:
        digest = await agent.seals(root, "key", {"settings.py": f"KEY = '{SECRET}'\n"})
        result = await agent.call("apply", **confirming(digest))
        error = result.structured_content["error"]
        assert result.is_error is False
        assert error["code"] == "ERR_CHECKS_FAILED"
        assert "Line 1 of settings.py" in error["message"]
        assert SECRET not in result.model_dump_json()

        plan = person.sees(root, digest)
        assert plan.state == "pending"
        with Project(root) as project:
            for finding in check(project, plan.bundle).findings:
                waive(project.store, plan, finding, person.PERSON, "A dummy", permanent=False)
            assert (await agent.gets("check", bundle=digest))["verdict"] == "pass"
        applying, _ = await held(root, agent.gets("apply", **confirming(digest)))
        person.approves(root, digest)
        assert (await applying)["status"] == "applied"


async def test_a_wait_ends_when_the_plan_goes_stale_or_is_superseded(root):
    async with agent_in_memory(root) as agent:
        first = await agent.seals(root, "first", {"a.txt": "1"})
        applying, _ = await held(root, agent.is_refused("apply", **confirming(first)))
        second = await agent.seals(root, "second", {"a.txt": "2"})
        assert (await applying)["details"]["reason"] == "superseded"

        applying, _ = await held(root, agent.gets("apply", **confirming(second)))
        write_files(root, {"a.txt": "mine"})
        result = await applying
        assert result["status"] == "failed"
        assert result["error"]["code"] == "ERR_PREIMAGE_CHANGED"
        assert await agent.gets("apply", **confirming(second)) == result
    assert (root / "a.txt").read_text() == "mine"


async def test_a_bundle_sealed_elsewhere_reaches_the_inbox_only_when_confirmed(root):
    plan = Plan.from_wire(plan_document(root, "far", {"a.txt": "a"}), Code.INVALID_PLAN, "It")
    bundle = compile_plan(plan, None).bundle.to_wire()
    digest = bundle["manifestDigest"]
    async with agent_in_memory(root) as agent:
        for confirmation in ({}, {"confirmDigest": digest[:20]}):
            error = await agent.is_refused("apply", bundle=bundle, **confirmation)
            assert error["code"] == "ERR_CONFIRM_DIGEST_MISMATCH"
        forged = json.loads(json.dumps(bundle).replace("a.txt", "b.txt"))
        error = await agent.is_refused("apply", bundle=forged, confirmDigest=digest)
        assert error["code"] == "ERR_DIGEST_MISMATCH"
        assert list(root.iterdir()) == []

        applying, _ = await held(root, agent.gets("apply", bundle=bundle, confirmDigest=digest))
        assert person.sees(root, digest).agent == AGENT
        person.approves(root, digest)
        assert (await applying)["status"] == "applied"


async def test_a_rollback_waits_as_a_plan(root):
    write_files(root, {"a.txt": "old"})
    before = files_of(root)
    digest = applied(root, "edit", {"a.txt": "new", "b/c.txt": "c"}).manifest_digest
    async with agent_in_memory(root) as agent:
        undoing, undo = await held(root, agent.gets("rollback", manifestDigest=digest[7:]))
        assert (root / "a.txt").read_text() == "new"
        waiting = await agent.gets("review_wait", manifestDigest=digest, timeoutMs=0)
        assert waiting["status"] == "pending"
        assert waiting["manifestDigest"] == undo
        assert waiting["undoes"] == digest

        await asyncio.to_thread(person.approves, root, undo)
        result = await undoing
        assert result["status"] == "rolled-back"
        assert result["steps"] == 2
        assert await agent.gets("rollback", manifestDigest=digest) == result
        assert (await agent.gets("review_wait", manifestDigest=digest))["status"] == "rolled-back"
        error = await agent.is_refused("apply", **confirming(digest))
        assert error["details"]["reason"] == "rolled-back"
    assert files_of(root) == before


async def test_a_rejected_rollback_is_not_asked_for_again(root):
    digest = applied(root, "edit", {"a.txt": "new"}).manifest_digest
    async with agent_in_memory(root, wait=0) as agent:
        pending = (await agent.is_refused("rollback", manifestDigest=digest))["details"]
        assert pending["reason"] == "pending"
        assert pending["undoes"] == digest
        person.rejects(root, pending["manifestDigest"], "Keep it")
        assert "Keep it" in (await agent.is_refused("rollback", manifestDigest=digest))["message"]
        assert (await agent.gets("status"))["waiting"] == []
    assert (root / "a.txt").exists()


async def test_a_rollback_can_be_asked_for_again_after_a_redo(root):
    digest = applied(root, "edit", {"a.txt": "new"}).manifest_digest
    async with agent_in_memory(root) as agent:
        undoing, undo = await held(root, agent.gets("rollback", manifestDigest=digest))
        person.approves(root, undo)
        await undoing
        person.rolls_back(root, undo)
        assert (root / "a.txt").exists()

        undoing, _ = await held(root, agent.gets("rollback", manifestDigest=digest))
        person.rolls_back(root, digest)
        assert (await undoing)["status"] == "rolled-back"
    assert files_of(root) == {}


async def test_a_rollback_that_cannot_be_done_troubles_nobody(root):
    digest = applied(root, "edit", {"a.txt": "new"}).manifest_digest
    write_files(root, {"a.txt": "mine"})
    async with agent_in_memory(root) as agent:
        error = await agent.is_refused("rollback", manifestDigest=digest)
        assert error["code"] == "ERR_PREIMAGE_CHANGED"
        assert error["path"] == "a.txt"
        error = await agent.is_refused("rollback", manifestDigest="0" * 64)
        assert error["code"] == "ERR_NOT_FOUND"
        assert (await agent.gets("status"))["waiting"] == []
