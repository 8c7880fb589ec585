"""`axiom_read_recipe`."""

import json
import os
import re
from contextlib import closing

from axiom_tui.extras.recipes import lookups, tool
from axiom_tui.model.feedback import Note
from axiom_tui.store.store import Store
from tests.support import person
from tests.support.mcp_client import agent_in_memory
from tests.support.projects import everything_in, sealed, write_files
from tests.support.recipes import fails, finds, ref, runs, step


async def test_the_example_in_the_manual_works(root):
    write_files(root, {"src/cart.py": "import os\n\ndef total():\n    return 1\n"})
    example = json.loads(re.search(r'\{"steps".*\}', tool.read_recipe.manual)[0])
    async with agent_in_memory(root, autonomy="read-only") as agent:
        result = await agent.gets("read_recipe", **example)
    value = "def total():\n    return 1"
    assert result["selected"] == [{"step": "code", "path": ["text"], "value": value}]
    assert [path.name for path in root.iterdir()] == ["src"]


async def test_steps_chain_and_select_narrows(root):
    write_files(root, {f"src/{number:02}.ts": f"a\nTODO {number}\n" for number in range(30)})
    write_files(root, {".gitignore": "out/\n", "out/x.ts": "TODO", "top.js": "TODO"})
    listing = step("glob", "files", pattern="**/*.{ts,tsx}")
    search = step("grep", pattern="todo", ignoreCase=True, path=ref("files", "paths"))
    async with agent_in_memory(root) as agent:
        result = await agent.call("read_recipe", steps=[listing, search])
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.structured_content["selected"][1]["value"]["matches"]) == 30

        select = [{"step": "it", "path": ["matches"], "contains": "TODO 2", "limit": 1}]
        result = await runs(agent, listing, search, select=select)
        assert result["selected"][0]["value"] == [
            {"path": "src/02.ts", "line": 2, "text": "TODO 2"}
        ]
        assert result["truncated"]
        select = [{"step": "it", "path": ["text"], "contains": "DO"}]
        assert await finds(agent, step("read", path="./src/07.ts"), select=select) == "TODO 7"
        found = await finds(agent, step("glob", pattern="00.*", path="src"))
        assert found["paths"] == ["src/00.ts"]
        found = await finds(agent, step("grep", pattern="TODO", include="*.js"))
        assert found["paths"] == ["top.js"]

        result = await runs(
            agent, listing, step("read", "x", path=ref("files", "paths", 30)), search
        )
        assert [call["status"] for call in result["calls"]] == ["completed", "error"]
        assert "a list of 30" in result["calls"][1]["error"]["message"]
        assert [each["step"] for each in result["selected"]] == ["files"]
        result = await runs(agent, listing, select=[{"step": "files", "path": ["names"]}])
        assert result["status"] == "error"
        assert result["selected"][0]["error"]["code"] == "ERR_NOT_FOUND"


async def test_a_faulty_recipe_is_refused_before_any_step(root):
    read = step("read", path="a")
    async with agent_in_memory(root) as agent:
        for arguments in (
            {"steps": [read, read]},
            {"steps": [step("read", path=ref("it", "path"))]},
            {"steps": [step("read", path={"$ref": "it"})]},
            {"steps": [read], "select": [{"step": "other", "path": []}]},
            {"steps": [step("write", path="a")]},
            {"steps": [step("read", f"s{number}", path="a") for number in range(9)]},
            {"steps": [step("read", path="a" * 32_000)]},
        ):
            error = await agent.is_refused("read_recipe", **arguments)
            assert error["code"] == "ERR_INVALID_INPUT"


async def test_it_stays_in_the_root_and_out_of_our_folders(root, tmp_path):
    write_files(tmp_path, {"outside/key": "hidden"})
    write_files(root, {".GiT/config": "hidden", "sub/.Axiom/x": "hidden", "open": "plain"})
    (root / "door").symlink_to(tmp_path / "outside")
    (root / "alias").symlink_to(root / ".GiT/config")
    os.mkfifo(root / "pipe")
    async with agent_in_memory(root) as agent:
        for path, code in {
            "../outside/key": "ERR_PATH_SEGMENT",
            str(tmp_path / "outside/key"): "ERR_PATH_NOT_RELATIVE_POSIX",
            "door/key": "ERR_SYMLINK_IN_PATH",
            "alias": "ERR_TARGET_TYPE",
            "pipe": "ERR_TARGET_TYPE",
            ".GiT/config": "ERR_PATH_RESERVED_DIR",
            "sub/.Axiom": "ERR_PATH_RESERVED_DIR",
            "absent": "ERR_NOT_FOUND",
        }.items():
            assert await fails(agent, step("read", path=path)) == code
            assert await fails(agent, step("grep", pattern=".", path=path)) == code
        assert await fails(agent, step("glob", pattern="../*")) == "ERR_CONTAINMENT"
        assert await fails(agent, step("glob", pattern="*", path="door")) == "ERR_NOT_FOUND"
        assert (await finds(agent, step("glob", pattern="**")))["paths"] == ["open"]
        assert (await finds(agent, step("grep", pattern="hidden")))["matches"] == []


async def test_odd_files(root):
    text = "one\r\ntwo\r\n"
    write_files(root, {"bom": text.encode("utf-8-sig"), "wide": text.encode("utf-16"), "empty": ""})
    write_files(root, {"binary": b"one\0" * 99, "huge": "", "long": "x" * 9000 + "one"})
    os.truncate(root / "huge", 9 * 1024 * 1024)
    async with agent_in_memory(root) as agent:
        for path in ("bom", "wide"):
            found = await finds(agent, step("read", path=path, limit=1))
            assert found["text"] == "one"
            assert found["crlf"] is True
            assert found["nextOffset"] == 2
        assert (await finds(agent, step("read", path="empty")))["totalLines"] == 0
        found = await finds(agent, step("read", path="long"))
        assert len(found["text"]) == 2000
        assert found["truncated"] is True
        found = await finds(agent, step("grep", pattern="one$"))
        assert found["paths"] == ["bom", "long", "wide"]
        assert found["skipped"] == 2
        assert found["matches"][1]["text"] == "…" + "x" * 297 + "one"
        assert await fails(agent, step("read", path="binary")) == "ERR_UNSUPPORTED_OP"
        assert await fails(agent, step("read", path="huge")) == "ERR_BLOB_TOO_LARGE"
        assert await fails(agent, step("read", path="bom", offset=3)) == "ERR_INVALID_INPUT"


async def test_the_tree_after_a_waiting_plan(root):
    write_files(root, {"kept": "old", "changed": "old", "gone": "old"})
    files = {"changed": "new", "gone": None, "new/file": "new", "x.log": "", ".gitignore": "*.log"}
    digest = sealed(root, "change", files).manifest_digest
    after = {"manifestDigest": digest}
    async with agent_in_memory(root) as agent:
        await agent.client.list_tools()  # which makes the agent known, as one to send notes to
        before = everything_in(root)
        found = await finds(agent, step("glob", pattern="**"), **after)
        assert found["paths"] == [".gitignore", "changed", "kept", "new/file"]
        assert (await finds(agent, step("grep", pattern="old"), **after))["paths"] == ["kept"]
        found = await finds(agent, step("grep", pattern="new", path="new"), **after)
        assert found["paths"] == ["new/file"]
        assert everything_in(root) == before

        async def refusal():
            steps = [step("read", path="kept")]
            return (await agent.is_refused("read_recipe", steps=steps, **after))["code"]

        write_files(root, {"changed": "meanwhile"})
        assert await refusal() == "ERR_PREIMAGE_CHANGED"
        person.rejects(root, digest, "No")
        assert await refusal() == "ERR_CONFLICT"


async def test_the_budgets(root, monkeypatch):
    write_files(root, {"big": ('"' * 9 + "x" * 90 + "\n") * 1000, "slow": "a" * 60 + "b"})
    reads = [step("read", f"s{number}", path="big", limit=1000) for number in range(5)]
    async with agent_in_memory(root) as agent:
        result = await agent.call("read_recipe", steps=reads)
        assert 15_000 < len(result.content[0].text) <= 16_000
        found = result.structured_content
        assert found["status"] == "output_budget"
        assert len(found["calls"]) == 4
        assert "preview" in found
        assert ("selected" in found) is False
        assert found["truncated"] is True

        for pattern in ("(", "((a{999}){999}){999}"):
            assert await fails(agent, step("grep", pattern=pattern)) == "ERR_INVALID_INPUT"
        monkeypatch.setattr(lookups, "FILE_SECONDS", 0.02)
        slow = step("grep", pattern="(a|aa)+$", path="slow")
        assert await fails(agent, slow) == "ERR_PROVIDER_FAILED"
        monkeypatch.setattr(tool, "RECIPE_SECONDS", 0)
        assert await fails(agent, step("glob", pattern="*")) == "ERR_TASK_CANCELLED"


async def test_a_note_pauses_a_recipe(root):
    write_files(root, {"kept": "old"})
    async with agent_in_memory(root) as agent:
        digest = await agent.seals(root, "greet", {"a": "1"})
        with closing(Store(root)) as store:
            run = store.reviews.latest(digest).session
            store.notes.add(Note("id", "Look elsewhere", "accepted"), run, "agent")
        result = await runs(agent, step("read", "a", path="kept"), step("read", "b", path="kept"))
    assert result["status"] == "paused_for_context"
    assert len(result["calls"]) == 1
    assert result["fromReviewer"] == ["A note from your reviewer: Look elsewhere"]
