"""`auto` and `read-only`."""

import pytest

from axiom_tui.store.axiom.lock import locked
from axiom_tui.store.fs.tree import Tree
from tests.support import person
from tests.support.mcp_client import AGENT, TOOLS, agent_in_memory, confirming
from tests.support.projects import files_of, sealed, write_files

ACT = {"plan_compile", "plan_begin", "plan_add", "plan_seal", "task_cancel"}
SENSITIVE = {"apply", "rollback", "write"}


def test_the_risk_classes():
    def of(risk):
        return {name.removeprefix("axiom_") for name, tool in TOOLS.items() if tool.risk == risk}

    assert of("ACT") == ACT
    assert of("SENSITIVE") == SENSITIVE
    assert len(of("READ")) == 14


async def test_auto_writes_what_is_confirmed_and_journals_it_as_automatic(root):
    files = [{"path": "bin/run", "content": "AP8=", "encoding": "base64", "mode": "0755"}]
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = (await agent.gets("write", files=files))["manifestDigest"]
        assert files_of(root) == {}
        for status in ("applied", "noop"):
            result = await agent.gets("write", files=files, confirmDigest=digest)
            assert result["status"] == status
        assert files_of(root) == {"bin/run": (b"\0\xff", 0o755)}

        assert (await agent.gets("rollback", manifestDigest=digest))["status"] == "rolled-back"
        assert files_of(root) == {}
        assert (await agent.gets("apply", **confirming(digest)))["status"] == "applied"
    assert person.decisions(root) == [
        (action, AGENT, "auto") for action in ("approve", "rollback", "approve")
    ]


async def test_auto_never_overrides_a_person(root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        rejected = await agent.seals(root, "one", {"a": "a"})
        person.rejects(root, rejected, "No")
        undone = await agent.seals(root, "two", {"b": "b"})
        await agent.gets("apply", **confirming(undone))
        person.rolls_back(root, undone)
        for digest, reason in ((rejected, "rejected"), (undone, "rolled-back")):
            error = await agent.is_refused("apply", **confirming(digest))
            assert error["details"]["reason"] == reason
    assert files_of(root) == {}


@pytest.mark.parametrize(
    ("floor", "named", "argument"),
    [
        ("strict", "permissive", "permissive"),
        (None, "default", "strict"),
        (None, "strict", "default"),
    ],
)
async def test_a_profile_only_adds_to_the_floor(root, floor, named, argument):
    write_files(root, {"a.txt": "a"})
    async with agent_in_memory(root, autonomy="auto", profile=floor) as agent:
        digest = await agent.seals(root, "drop", {"a.txt": None}, profile=named)
        report = await agent.gets("check", bundle=digest, profile=argument)
        assert report["verdict"] == "fail"
        assert [each["predicate"] for each in report["findings"]] == ["manifest.noDeletes"]
        result = await agent.gets("apply", **confirming(digest), profile=argument)
        assert result["status"] == "failed"
        assert result["error"]["code"] == "ERR_CHECKS_FAILED"
        assert "a.txt" in result["error"]["message"]
    assert (root / "a.txt").exists()


async def test_auto_waits_for_the_lock_as_long_as_it_is_asked_to(root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = await agent.seals(root, "note", {"a": "a"})
        with locked(Tree(root), "another"):
            result = await agent.gets("apply", **confirming(digest), lockTimeoutMs=0)
        assert result["status"] == "failed"
        assert result["error"]["code"] == "ERR_LOCKED"
    assert files_of(root) == {}


async def test_auto_cannot_leave_the_projects_checks_behind_in_a_subfolder(root):
    (root / "vendor").mkdir()
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = await agent.seals(root / "vendor", "note", {"a": "a"})
        error = await agent.is_refused("apply", **confirming(digest), root=root / "vendor")
        assert error["code"] == "ERR_ROOT_NOT_ALLOWED"
    assert not (root / "vendor/a").exists()


async def test_read_only_refuses_all_but_reading(root):
    digest = sealed(root, "note", {"a": "a"}).manifest_digest
    before = files_of(root, skip=())
    async with agent_in_memory(root, autonomy="read-only") as agent:
        for tool in ACT | SENSITIVE:
            error = await agent.is_refused(tool, **confirming(digest))
            assert error["code"] == "ERR_UNSUPPORTED_OP"
            assert error["details"] == {"reason": "read-only"}
        assert (await agent.gets("apply_dry_run", bundle=digest))["status"] == "applied"
        assert (await agent.gets("roots_list"))["roots"][0]["writable"] is False
    assert files_of(root, skip=()) == before
