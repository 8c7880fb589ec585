"""In a workspace the server writes at once, and never to the real project."""

import pytest

from axiom_tui.agents.mcp.roots import default_roots
from axiom_tui.store.workspace_marker import MARKER_FILE, MARKER_VARIABLE, Marker
from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import files_of, write_files

FILES = [{"path": ".claude/settings.json", "content": "{}"}]


@pytest.fixture
def copy(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy").resolve()
    write_files(folder, {MARKER_FILE: str(Marker(str(folder), str(root), "nobody"))})
    return folder


async def write(agent, **arguments):
    digest = (await agent.gets("write", files=FILES, **arguments))["manifestDigest"]
    return await agent.gets("write", files=FILES, confirmDigest=digest, **arguments)


async def test_even_a_protected_file_is_written_and_taken_back_with_no_person(copy):
    async with agent_in_memory(copy, wait=0) as agent:
        assert "You work in a workspace" in agent.client.instructions
        result = await write(agent)
        assert result["status"] == "applied"
        assert "reviews its changes later" in result["next"]
        assert (copy / ".claude/settings.json").read_text() == "{}"

        await agent.gets("rollback", manifestDigest=result["manifestDigest"])
    assert files_of(copy) == {}


async def test_a_model_that_awaits_a_review_is_told_that_none_comes(copy):
    async with agent_in_memory(copy, wait=3600) as agent:
        digest = await agent.seals(copy, "one", {"a": "a"})
        before = await agent.gets("review_wait", manifestDigest=digest)
        await agent.gets("apply", **confirming(digest))
        after = await agent.gets("review_wait", manifestDigest=digest)
    assert "Write it with axiom_apply" in before["message"]
    assert "written to your workspace" in after["message"]


async def test_a_write_faces_the_checks_of_the_person_who_reviews_it_later(copy):
    write_files(copy, {"uv.lock": "old"})
    async with agent_in_memory(copy, autonomy="auto") as agent:
        digest = await agent.seals(copy, "update", {"uv.lock": "new"})
        await agent.gets("apply", **confirming(digest))
    assert (copy / "uv.lock").read_text() == "new"


async def test_read_only_stays_read_only(copy):
    async with agent_in_memory(copy, autonomy="read-only") as agent:
        refusal = await agent.is_refused("write", files=FILES)
    assert refusal["details"]["reason"] == "read-only"


@pytest.mark.parametrize("known_by", ["folder", "variable"])
async def test_without_the_mount_the_projects_path_means_the_copy(
    root, copy, monkeypatch, known_by
):
    if known_by == "folder":
        monkeypatch.chdir(copy)
    else:
        monkeypatch.setenv(MARKER_VARIABLE, (copy / MARKER_FILE).read_text())
    assert default_roots() == [str(copy)]

    async with agent_in_memory(root, autonomy="auto") as agent:
        assert (await write(agent, root=root))["status"] == "applied"
    assert list(files_of(copy)) == [".claude/settings.json"]
    assert list(root.iterdir()) == []


async def test_another_project_of_the_same_server_is_still_reviewed(copy, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    async with agent_in_memory(copy, other, wait=0) as agent:
        assert f"But {copy} is a workspace" in agent.client.instructions
        digest = await agent.seals(other, "one", {"a": "a"})
        refusal = await agent.is_refused("apply", root=other, **confirming(digest))
    assert refusal["details"]["reason"] == "pending"
    assert files_of(other) == {}


async def test_no_plan_can_make_a_project_pass_for_a_workspace(root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        refusal = await agent.is_refused("write", files=[{"path": MARKER_FILE, "content": "[]"}])
    assert refusal["path"] == MARKER_FILE
