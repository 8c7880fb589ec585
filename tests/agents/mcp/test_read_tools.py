"""The tools and resources that only look."""

import asyncio
import json
import subprocess

import pytest
from jsonschema import validate
from mcp import MCPError

from axiom_tui.model.bundle import Bundle
from axiom_tui.store.layout import CHAIN, JOURNALS, LOCK, MANIFESTS, document
from tests.support.cli import apply
from tests.support.mcp_client import PATIENCE_SECONDS, agent_in_memory
from tests.support.projects import (
    applied,
    everything_in,
    files_of,
    recorded_plans,
    sealed,
    write_files,
)


async def ended(agent, task):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while task["status"] == "working":
            task = await agent.gets("task_get", taskId=task["taskId"])
    return task


@pytest.mark.parametrize("has_our_database", [False, True])
async def test_checks_and_dry_runs_write_nothing_at_all(busy, has_our_database):
    if has_our_database:
        sealed(busy, "ours", {"uv.lock": "{}"})
    verdicts = set()
    async with agent_in_memory(busy, profile="default") as agent:
        await agent.client.list_tools()  # which makes the agent known, as one to send notes to
        waiting = (await agent.gets("status"))["waiting"]  # which takes AXIOM's past into the log
        before = everything_in(busy)
        for digest in waiting:
            report = await agent.gets("check", bundle=digest)
            task = await ended(agent, await agent.gets("check_start", bundle=digest))
            found = [
                [each["message"] for each in run["findings"]] for run in (report, task["result"])
            ]
            assert found[0] == found[1]
            rehearsed = await agent.gets("apply_dry_run", bundle=digest)
            assert rehearsed["mode"] == "dry-run"
            assert ("diff" in rehearsed) == (report["verdict"] == "pass")
            verdicts.add(report["verdict"])
        assert everything_in(busy) == before
    assert verdicts == {"pass", "fail", "error"}


async def test_checking_an_applied_plan_says_why_its_files_moved(root):
    digest = applied(root, "note", {"a": "a"}).manifest_digest
    async with agent_in_memory(root) as agent:
        result = await agent.call("check", bundle=digest)
    assert result.structured_content["preImage"] == "drifted"
    assert "applied already" in json.loads(result.content[0].text)["next"]


async def test_git_can_apply_the_dry_runs_diff(root):
    lines = [f"line {number}\n" for number in range(40)]
    edited = ["first\n", *lines[:5], *lines[6:12], "x\n", *lines[12:39], "no newline"]
    write_files(root, {"long": "".join(lines), "crlf": "a\r\nb\r\n", "gone": "bye", "same": "s"})
    wanted = {"long": "".join(edited), "crlf": "a\r\nc\r\n", "d/new": "é\n", "same": "s"}
    bundle = sealed(root, "edit", wanted | {"gone": None})
    async with agent_in_memory(root) as agent:
        diff = (await agent.gets("apply_dry_run", bundle=bundle.manifest_digest))["diff"]

    subprocess.run(["git", "apply", "-"], input=diff.encode(), cwd=root, check=True)
    assert {path: data.decode() for path, (data, _) in files_of(root).items()} == wanted
    assert " line 36\n" in diff
    assert " line 35\n" not in diff


async def test_the_diff_names_binary_files_and_is_cut_at_a_mebibyte(root):
    digest = sealed(root, "big", {"a.bin": b"\0\1", "b.txt": "é line\n" * 200_000}).manifest_digest
    async with agent_in_memory(root) as agent:
        result = await agent.call("apply_dry_run", bundle=digest)
    diff = result.structured_content["diff"]
    assert diff.startswith("Binary files /dev/null and b/a.bin differ\n")
    assert diff.endswith("cut here.]\n")
    assert 1_000_000 < len(diff.encode()) <= 1024 * 1024
    assert "diff" not in json.loads(result.content[0].text)


async def test_bundles_are_verified_and_compared(root):
    old = sealed(root, "old", {"a": "1", "b": "2"})
    new = sealed(root, "new", {"b": "3", "c": "4"}).to_wire()
    async with agent_in_memory(root) as agent:
        difference = await agent.gets("manifest_diff", a=old.manifest_digest, b=new)
        assert difference["added"] == ["c"]
        assert difference["removed"] == ["a"]
        assert [each["path"] for each in difference["changed"]] == ["b"]

        sound = await agent.gets("manifest_verify", bundle=old.manifest_digest)
        assert sound["ok"] is True
        assert sound["missing"] == []
        assert sound["signed"] is False
        emptied = await agent.gets("manifest_verify", bundle=new | {"blobs": {}})
        assert emptied["ok"] is True
        assert len(emptied["missing"]) == 2
        forged = await agent.gets(
            "manifest_verify", bundle=old.to_wire() | {"manifest": new["manifest"]}
        )
        assert forged["ok"] is forged["canonical"] is False
        assert forged["errors"][0]["code"] == "ERR_DIGEST_MISMATCH"


async def test_status_tells_of_an_interruption(crashed):
    async with agent_in_memory(crashed) as agent:
        status = await agent.gets("status")
    [write] = status["interrupted"]
    journal = json.loads((crashed / document(JOURNALS, write["manifestDigest"])).read_text())
    steps = journal.pop("steps")
    assert write == journal | {"files": len(steps), "done": sum(step["done"] for step in steps)}
    assert status["lock"] == {"held": False, "queue": [], "intents": []}
    assert status["chain"]["ok"] is True
    assert status["chain"]["missingJournals"] == 0


async def test_status_has_the_shapes_of_axiom(root):
    pruned, damaged = (applied(root, name, {name: "1"}).manifest_digest for name in "ab")
    (root / document(JOURNALS, pruned)).unlink()
    (root / document(JOURNALS, damaged)).write_text("{")
    since = "2020-01-01T00:00:00.000Z"
    (root / LOCK).write_text(json.dumps({"pid": 1, "startedAt": since}))
    async with agent_in_memory(root) as agent:
        status = await agent.gets("status")
        assert await agent.reads("emitters") == []
    assert status["lastApplied"] == json.loads((root / CHAIN).read_text().splitlines()[-1])
    assert status["chain"]["missingJournals"] == 1
    assert status["corrupt"] == [str(root / document(JOURNALS, damaged))]
    assert status["lock"]["holder"] == {"pid": 1, "since": since, "stale": True}


@pytest.mark.parametrize("kept", [0, 1])
async def test_a_partial_pre_image_is_refused_but_a_stored_one_opens(root, cli, kept):
    whole = sealed(root, "two", {"a": "1", "b": "2"})
    manifest = whole.manifest.model_copy(update={"pre_image": whole.manifest.pre_image[:kept]})
    bundle = Bundle(manifest=manifest, manifest_digest=manifest.digest(), blobs=whole.blobs)
    digest = bundle.manifest_digest
    async with agent_in_memory(root) as agent:
        error = await agent.is_refused("apply", bundle=bundle.to_wire(), confirmDigest=digest)
    assert error["code"] == "ERR_INVALID_MANIFEST"
    (root / document(MANIFESTS, digest)).write_bytes(bundle.to_json())
    assert "+1" in cli(root, "show", digest).out
    assert apply(cli, root, digest).refusal == (1, "ERR_INVALID_MANIFEST")
    assert cli(root, "dismiss", digest).code == 0


async def test_a_snapshot_is_whole_and_its_summary_is_short(root):
    write_files(root, {f"src/{number}.py": "" for number in range(25)} | {"README": ""})
    async with agent_in_memory(root) as agent:
        result = await agent.call("repo_snapshot", include=["src/**"])
        escape = await agent.is_refused("repo_snapshot", include=["../*"])
    summary = json.loads(result.content[0].text)["body"]
    assert len(result.structured_content["body"]["files"]) == 25
    assert len(summary["files"]) == 20
    assert summary["filesOmitted"] == 5
    assert escape["code"] == "ERR_CONTAINMENT"


async def test_resources(root, busy):
    bundle = applied(root, "note", {"a": "a"})
    name = bundle.manifest_digest.removeprefix("sha256:")
    waiting = recorded_plans("busy")["bump-lockfile"]["manifestDigest"].removeprefix("sha256:")
    async with agent_in_memory(busy, root) as agent:
        for resource, kind in [
            (f"manifest/{name}", "ManifestBundle"),
            (f"report/{name}", "CheckReport"),
            (f"applied/{name}", "ApplyResult"),
            ("profile/strict", "Profile"),
        ]:
            validate(await agent.reads(resource), await agent.reads(f"schema/{kind}"))
        assert await agent.reads(f"manifest/{name}") == bundle.to_wire()
        assert (await agent.reads(f"report/{waiting}"))["verdict"] == "fail"

        listed = (await agent.client.list_resources()).resources
        read = {each.name: await agent.reads(each.name) for each in listed}
        journals = {each["root"]: each for key, each in read.items() if key.startswith("journal/")}
        assert [entry["name"] for entry in journals[str(root)]["entries"]] == ["note"]
        assert [each["held"] for each in read["lock"]["roots"]] == [False, False]
        assert len((await agent.client.list_resource_templates()).resource_templates) == 6

        for resource, code in [
            (f"applied/{waiting}", "ERR_NOT_FOUND"),
            ("manifest/../../a", "ERR_DIGEST_FORMAT"),
            ("profile/../axiom", "ERR_INVALID_PROFILE"),
            ("journal/0", "ERR_NOT_FOUND"),
            ("secrets", "ERR_NOT_FOUND"),
        ]:
            with pytest.raises(MCPError) as raised:
                await agent.reads(resource)
            assert raised.value.error.data["code"] == code
