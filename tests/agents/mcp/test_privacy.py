"""No tool or resource hands an agent a credential, or what a private file holds."""

import json

import pytest

from axiom_tui.model.digests import digest_of, hex_of
from tests.support import person
from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import applied, plan_document, sealed, write_files
from tests.support.recipes import finds, step

PASSWORD = "tr0ub4dor9x"
SETTINGS = f"port: 80\npassword: {PASSWORD}\nhost: here\n"
KEY_HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"
KEY_BODY = "MIIEowIBAAKCAQEA\nq7BFUpkGp3LQmlQx\n"
WITH_A_KEY = f"first\n{KEY_HEADER}\n{KEY_BODY}-----END RSA PRIVATE KEY-----\nlast\n"
NOTES = "port: 80\nthe safe is behind the picture\n"
# Each file's content, and the part of it that must never come out.
GUARDED = {
    "local.txt": (NOTES, "behind the picture"),
    "prod.env": (NOTES, "behind the picture"),
    "settings.yml": (SETTINGS, PASSWORD),
}


@pytest.fixture
def project(root):
    write_files(root, {path: content for path, (content, _) in GUARDED.items()})
    write_files(root, {".gitignore": "local.txt\n", "deploy.md": WITH_A_KEY, "open": "port: 80\n"})
    return root


def patching(root, path, old="port: 80", new="port: 81"):
    source = {
        "type": "patch",
        "format": "search-replace",
        "preImage": digest_of((root / path).read_bytes()),
        "body": f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n",
    }
    artifact = {"path": path, "op": "overwrite", "source": source}
    return plan_document(root, "patch", {}) | {"artifacts": [artifact]}


async def test_a_read_is_redacted_and_says_so(project):
    write_files(project, {"wide.yml": SETTINGS.replace("\n", "\r\n").encode("utf-16")})
    async with agent_in_memory(project) as agent:
        for path in ("settings.yml", "wide.yml"):
            found = await finds(agent, step("read", path=path))
            assert found["text"] == "port: 80\npassword: [redacted]\nhost: here"
            assert "with a patch" in found["notice"]
        assert "notice" not in await finds(agent, step("read", path="open"))


@pytest.mark.parametrize("kind", ["RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
async def test_a_key_is_redacted_from_its_middle_and_lines_keep_their_numbers(project, kind):
    write_files(project, {"deploy.md": WITH_A_KEY.replace("RSA PRIVATE KEY", kind)})
    async with agent_in_memory(project) as agent:
        middle = await finds(agent, step("read", path="deploy.md", offset=4, limit=1))
        after = await finds(agent, step("grep", pattern="^last"))
    assert middle["text"] == "[redacted]"
    assert middle["totalLines"] == 6
    assert after["matches"] == [{"path": "deploy.md", "line": 6, "text": "last"}]


async def test_grep_answers_a_right_guess_as_it_does_a_wrong_one(project):
    async with agent_in_memory(project) as agent:
        for form in ("{}", "password: {}", "{}|redacted", r"{}|\[red"):
            right = await finds(agent, step("grep", pattern=form.format(PASSWORD[:4])))
            wrong = await finds(agent, step("grep", pattern=form.format("zzzz")))
            assert right == wrong


async def test_a_patch_that_removes_a_keys_header_does_not_lay_it_open(project):
    plan = patching(project, "deploy.md", KEY_HEADER, "gone")
    async with agent_in_memory(project) as agent:
        bundle = await agent.gets("plan_compile", plan=plan)
        digest = bundle["manifestDigest"]
        read = await finds(agent, step("read", path="deploy.md"), manifestDigest=digest)
        rehearsed = await agent.gets("apply_dry_run", bundle=digest)
    assert "+gone" in rehearsed["diff"]
    assert "MIIE" not in json.dumps([bundle, read, rehearsed])


@pytest.mark.parametrize("path", GUARDED)
@pytest.mark.parametrize("change", [{"content": "port: 81\n"}, {"op": "delete"}])
async def test_a_preview_does_not_show_what_it_replaces(project, path, change):
    files = [{"path": path} | change, {"path": "open", "content": "port: 82\n"}]
    async with agent_in_memory(project) as agent:
        preview = await agent.gets("write", files=files)
    assert preview["status"] == "preview"
    assert GUARDED[path][1] not in json.dumps(preview)
    assert path in preview["diff"]
    assert "-port: 80\n+port: 82\n" in preview["diff"]


async def test_a_preview_tells_when_the_mark_would_replace_a_credential(project):
    content = SETTINGS.replace(PASSWORD, "[redacted]").replace("80", "81")
    async with agent_in_memory(project) as agent:
        preview = await agent.gets("write", files=[{"path": "settings.yml", "content": content}])
    assert preview["diff"].startswith("[A line with a credential changes in settings.yml.]\n")


@pytest.mark.parametrize("path", GUARDED)
@pytest.mark.parametrize("storage", ["inline", "cas"])
@pytest.mark.parametrize("passes_whole", [True, False])
async def test_a_patch_lands_without_showing_the_file(project, path, storage, passes_whole):
    content, secret = GUARDED[path]
    async with agent_in_memory(project, autonomy="auto") as agent:
        bundle = await agent.gets("plan_compile", plan=patching(project, path), store=storage)
        digest = bundle["manifestDigest"]
        passed = bundle if passes_whole else digest
        assert (await agent.gets("manifest_verify", bundle=passed))["missing"] == []
        report = await agent.gets("check", bundle=passed)
        rehearsed = await agent.gets("apply_dry_run", bundle=passed)
        result = await agent.gets("apply", bundle=passed, confirmDigest=digest)
        stored = await agent.reads(f"manifest/{hex_of(digest)}")
    assert report["verdict"] == "pass"
    assert rehearsed["status"] == "applied"
    assert (project / path).read_text() == content.replace("80", "81")
    assert secret not in json.dumps([bundle, report, rehearsed, result, stored])


async def test_a_bundle_with_withheld_content_is_checked_without_a_root(project, busy):
    plan = patching(project, "local.txt")
    async with agent_in_memory(project, busy) as agent:
        bundle = await agent.gets("plan_compile", plan=plan, root=project)
        assert (await agent.gets("manifest_verify", bundle=bundle))["missing"] == []


async def test_ordinary_and_supplied_contents_stay_in_the_bundle(project):
    async with agent_in_memory(project) as agent:
        patched = await agent.gets("plan_compile", plan=patching(project, "open"))
        plan = plan_document(project, "own", {"local.txt": "mine"})
        supplied = await agent.gets("plan_compile", plan=plan)
    assert [blob["data"] for blob in patched["blobs"].values()] == ["port: 81\n"]
    assert [blob["data"] for blob in supplied["blobs"].values()] == ["mine"]


async def test_a_patched_private_file_cannot_be_copied_by_its_hash(project):
    async with agent_in_memory(project) as agent:
        bundle = await agent.gets("plan_compile", plan=patching(project, "local.txt"), store="cas")
        sha256 = bundle["manifest"]["artifacts"][0]["digest"]["sha256"]
        copy = {"path": "copy", "source": {"type": "cas", "digest": f"sha256:{sha256}"}}
        plan = plan_document(project, "copy", {}) | {"artifacts": [copy]}
        assert (await agent.is_refused("plan_compile", plan=plan))["code"] == "ERR_BLOB_MISSING"


@pytest.mark.parametrize("path", GUARDED)
async def test_an_undo_does_not_show_what_it_would_bring_back(project, path):
    content, secret = GUARDED[path]
    deletion = applied(project, "delete", {path: None}).manifest_digest
    async with agent_in_memory(project, wait=0) as agent:
        pending = await agent.is_refused("rollback", manifestDigest=deletion)
        undo = pending["details"]["manifestDigest"]
        stored = await agent.reads(f"manifest/{hex_of(undo)}")
        rehearsed = await agent.gets("apply_dry_run", bundle=stored)
        person.approves(project, undo)
        result = await agent.gets("apply", **confirming(undo))
    assert path in rehearsed["diff"]
    assert secret not in json.dumps([stored, rehearsed, result])
    assert (project / path).read_text() == content


@pytest.mark.parametrize("path", GUARDED)
async def test_a_refused_patch_quotes_nothing_of_the_file(project, path):
    plan = patching(project, path, old="port: 80\nno such line")
    async with agent_in_memory(project) as agent:
        error = await agent.is_refused("plan_compile", plan=plan)
        faults = await agent.gets("plan_validate", plan=plan)
    assert error["code"] == "ERR_PATCH_NO_MATCH"
    assert GUARDED[path][1] not in json.dumps([error, faults])


def searching(path):
    rule = {"name": "guess", "when": "**", "in": path, "mustContain": "port"}
    return [{"id": "guess", "predicate": "repo.requireReference", "params": {"rules": [rule]}}]


@pytest.mark.parametrize("path", GUARDED)
async def test_a_plans_own_check_cannot_search_such_a_file(project, tmp_path, path):
    plan = plan_document(project, "guess", {"a": "a"}, checks=searching(path))
    (tmp_path / "elsewhere").mkdir()
    foreign = sealed(tmp_path / "elsewhere", "guess", {"a": "a"}, checks=searching(path))
    async with agent_in_memory(project) as agent:
        error = await agent.is_refused("plan_compile", plan=plan)
        assert error["code"] == "ERR_PREDICATE_PARAMS"
        for tool in ("check", "check_start", "apply_dry_run", "apply"):
            assert await agent.is_refused(tool, bundle=foreign.to_wire()) == error

        digest = await agent.seals(project, "fair", {"a": "a"}, checks=searching("open"))
        assert (await agent.gets("check", bundle=digest))["verdict"] == "pass"
