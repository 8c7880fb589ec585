"""Roots, plans and arguments: what is accepted, and how the rest is refused."""

import pytest

from axiom_tui.agents.mcp.plan_sessions import PlanSessions
from axiom_tui.agents.mcp.tasks import CheckTasks
from axiom_tui.cli.commands.mcp import registry_for
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import PlanArtifact
from tests.support import person
from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import plan_document, sealed


def code_of(action, *arguments):
    with pytest.raises(AxiomError) as raised:
        action(*arguments)
    return raised.value.code


async def test_roots_are_an_allowlist(root, tmp_path):
    for folder in (root / "sub", root / ".git/hooks", tmp_path / "project-2"):
        folder.mkdir(parents=True)
    (root / "link").symlink_to(tmp_path / "project-2")
    outside = [tmp_path, tmp_path / "project-2", root / "link", root / "..", ".", "/\0"]
    async with agent_in_memory(root) as agent:
        for folder in [*outside, root / ".git/hooks"]:
            assert (await agent.is_refused("status", root=folder))["code"] == "ERR_ROOT_NOT_ALLOWED"
        assert (await agent.is_refused("status", root=root / "no"))["code"] == "ERR_ROOT_NOT_DIR"
        assert (await agent.gets("roots_list"))["roots"] == [
            {"path": str(root), "writable": True, "hasGit": True}
        ]
        digest = await agent.seals(root / "sub", "note", {"a": "a"})
        waiting = await agent.gets("review_wait", manifestDigest=digest, timeoutMs=0)
    assert f"--root {root / 'sub'}" in waiting["message"]
    assert not (root / ".axiom").exists()


async def test_with_several_roots_a_write_names_one_and_a_read_needs_only_the_digest(root, busy):
    bundle = sealed(root, "note", {"a": "a"})
    digest = bundle.manifest_digest
    async with agent_in_memory(root, busy) as agent:
        for tool, arguments in [
            ("plan_compile", {"plan": plan_document(root, "note", {"a": "a"})}),
            ("apply", confirming(digest)),
            ("status", {}),
        ]:
            assert (await agent.is_refused(tool, **arguments))["code"] == "ERR_ROOT_REQUIRED"
        error = await agent.is_refused("apply", **confirming(digest), root=busy)
        assert error["code"] == "ERR_NOT_FOUND"
        assert (await agent.gets("check", bundle=digest))["preImage"] == "verified"
        assert (await agent.gets("check", bundle=bundle.to_wire()))["preImage"] == "unverified"


async def test_bad_input_gets_a_closed_code(root):
    def writing(**file):
        return {"files": [{"path": "a", "content": "x"} | file]}

    cases = [
        ("nothing", {}, Code.NOT_FOUND),
        ("status", {"rot": "/"}, Code.INVALID_INPUT),
        ("check", {}, Code.INVALID_INPUT),
        ("check", {"bundle": {"manifest": 1}}, Code.INVALID_MANIFEST),
        ("check", {"bundle": "abc"}, Code.DIGEST_FORMAT),
        ("check", {"bundle": "0" * 64}, Code.NOT_FOUND),
        ("check", {"bundle": {"blobs": "x" * 4 * 1024 * 1024}}, Code.BUNDLE_TOO_LARGE),
        ("review_wait", {"manifestDigest": "0" * 64}, Code.NOT_FOUND),
        ("review_wait", {"manifestDigest": "0" * 64, "root": root}, Code.NOT_FOUND),
        ("plan_compile", {"plan": []}, Code.INVALID_PLAN),
        ("task_cancel", {"taskId": "none"}, Code.TASK_NOT_FOUND),
        ("write", writing(path="../a"), Code.PATH_SEGMENT),
        ("write", writing(path=".axiom/axiom.json"), Code.PATH_RESERVED_DIR),
        ("write", writing(op="delete"), Code.INVALID_INPUT),
        ("write", writing(encoding="base64"), Code.INVALID_PLAN),
        ("write", writing(content="x" * (256 * 1024 + 1)), Code.BLOB_TOO_LARGE),
        ("write", {"files": writing()["files"] * 2}, Code.INVALID_PLAN),
        ("write", writing() | {"profile": "lax"}, Code.INVALID_PROFILE),
        ("write", writing() | {"confirmDigest": ""}, Code.CONFIRM_DIGEST_MISMATCH),
    ]
    async with agent_in_memory(root) as agent:
        codes = [(await agent.is_refused(tool, **given))["code"] for tool, given, _ in cases]
    assert codes == [code for *_, code in cases]
    assert list(root.iterdir()) == []


@pytest.mark.parametrize("waits", [True, False])
async def test_every_tool_ignores_the_argument_that_gemini_cli_adds(root, waits):
    async with agent_in_memory(root, toolset="core") as agent:
        for name in registry_for("core").callable:
            without = await agent.client.call_tool(name, {})
            given = await agent.client.call_tool(name, {"wait_for_previous": waits})
            assert given.structured_content == without.structured_content
        files = [{"path": "a", "content": "x"}]
        preview = await agent.gets("write", files=files, wait_for_previous=waits)
        assert preview["status"] == "preview"

        error = await agent.is_refused("status", wait_for_previous=waits, wait_for_next=True)
        assert "wait_for_next: unknown key" in error["message"]


async def test_a_faulty_plan_is_a_normal_result_of_validating_and_parsing(root):
    plan = plan_document(root, "note", {"a": "a"})
    source = 'axiom "2"\nplan note {\n intent "Hi"\n artifact "a" { op delete }\n}\n'
    async with agent_in_memory(root) as agent:
        faulty = await agent.gets("plan_validate", plan=plan_document(root, "note", {"../a": "a"}))
        assert not faulty["ok"]
        assert [(each["path"], each["code"]) for each in faulty["errors"]] == [
            ("artifacts.0.path", "ERR_PATH_SEGMENT")
        ]
        assert (await agent.gets("axm_parse", source=source))["plan"]["intent"] == "Hi"
        broken = await agent.gets("axm_parse", source=source.replace("intent", "intend"))
        assert broken["diagnostics"][0]["range"]["start"]["line"] == 3

        valid = await agent.gets("plan_validate", plan=plan)
        assert list(root.iterdir()) == []
        bundle = await agent.gets("plan_compile", plan=plan)
    assert valid == {"ok": True, "planDigest": bundle["manifest"]["planDigest"], "errors": []}


async def test_a_session_seals_to_the_digest_of_one_call(root):
    plan = plan_document(root, "two", {"a": "12345", "b": None}, intent="In parts", counter=3)
    first, second = plan["artifacts"]
    async with agent_in_memory(root) as agent:
        begun = await agent.gets("plan_begin", name="two", intent="In parts", counter=3)
        session = {"sessionId": begun["sessionId"]}
        assert (await agent.gets("plan_add", **session, artifacts=[first]))["bytes"] == 5
        repeat = await agent.is_refused("plan_add", **session, artifacts=[second, first])
        assert repeat["code"] == "ERR_INVALID_PLAN"
        assert (await agent.gets("plan_add", **session, artifacts=[second]))["artifacts"] == 2
        bundle = await agent.gets("plan_seal", **session, store="cas")
        assert person.sees(root, bundle["manifestDigest"]).state == "pending"
        assert (await agent.is_refused("plan_seal", **session))["code"] == "ERR_TASK_NOT_FOUND"
        whole = await agent.gets("plan_compile", plan=plan)
    assert bundle["manifestDigest"] == whole["manifestDigest"]
    assert bundle["blobs"] == {}


def test_sessions_are_bounded_and_expire_when_idle():
    now = [0.0]
    sessions = PlanSessions(clock=lambda: now[0])
    used, idle, *_ = [sessions.begin({}).session_id for _ in range(16)]
    deletes = [PlanArtifact(path=str(number), op="delete") for number in range(2001)]
    assert code_of(sessions.begin, {}) == Code.EBUSY
    assert code_of(sessions.add, used, deletes) == Code.PLAN_SESSION_STATE
    now[0] = 1000
    sessions.add(used, deletes[:1])
    now[0] = 2000
    assert code_of(sessions.end, idle) == Code.TASK_NOT_FOUND
    assert len(sessions.end(used)["artifacts"]) == 1


def test_tasks_are_bounded_can_be_cancelled_and_expire_after_their_end():
    now, runs = [0.0], []
    tasks = CheckTasks(clock=lambda: now[0])
    cancelled, failing, working, *_ = [tasks.start().task_id for _ in range(8)]
    assert code_of(tasks.start) == Code.EBUSY

    assert tasks.cancel(cancelled) == tasks.cancel(cancelled)
    tasks.run(cancelled, lambda: runs.append(cancelled))
    assert tasks.get(cancelled).error.code == Code.TASK_CANCELLED
    assert runs == []
    tasks.run(failing, lambda: 1 / 0)
    assert tasks.cancel(failing).status == "failed"
    now[0] = 601
    assert code_of(tasks.get, failing) == Code.TASK_NOT_FOUND
    assert tasks.get(working).status == "working"
