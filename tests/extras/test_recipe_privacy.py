"""Which files a recipe refuses: those that git ignores, and those named like secrets."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.mcp_client import agent_in_memory, agent_of_process
from tests.support.programs import git
from tests.support.projects import sealed, write_files
from tests.support.recipes import finds, runs, step

RULES = {
    ".gitignore": "# a\n*.log\n!keep.log\n/top\nout/\n!out/back\nlogs/**\n!logs/in\n!src\n"
    "a/**/z\nspace \r\n\\#hash\nsome/*\n!some/open\n[xy].tmp\n",
    "src/.gitignore": "local.py\n!again.log\n/here\ndeep/gen/\n",
    "only/.gitignore": "*\n!*/\n!*.c\n",
}
CANDIDATES = [
    *("# a", "a.log", "keep.log", "top", "src/top", "out/x", "out/back", "src/out", "logs/x"),
    *("logs/in", "logs/d/in", "src/b.log", "src/again.log", "again.log", "a/z", "a/b/c/z"),
    *("space", "#hash", "some/x", "some/open/y", "some/shut/y", "x.tmp", "z.tmp", "local.py"),
    *("src/d/local.py", "src/here", "src/d/here", "src/deep/gen/x", "only/d/a.c", "only/d/a.h"),
]


def holding_a_word(*paths):
    return dict.fromkeys(paths, "word")


async def searchable(agent, **arguments):
    return (await finds(agent, step("grep", pattern="^word$"), **arguments))["paths"]


async def assert_refused(agent, path, **arguments):
    for asked in (
        step("read", path=path),
        step("grep", pattern=".", path=path),
        step("grep", pattern=".", path=[path]),
    ):
        result = await runs(agent, asked, **arguments)
        assert result["selected"] == []
        assert "this server does not read it" in result["calls"][0]["error"]["message"]


@pytest.mark.parametrize("has_git", [True, False])
async def test_what_is_ignored_is_what_git_itself_ignores(root, has_git):
    write_files(root, RULES | holding_a_word(*CANDIDATES))
    git(root, "init")
    listed = git(root, "ls-files", "--others", "--exclude-standard").split("\n")
    public = sorted(set(listed) & set(CANDIDATES))
    if not has_git:
        (root / ".git").rename(root.parent / "put-aside")
    async with agent_in_memory(root) as agent:
        assert await searchable(agent) == public
        for path in set(CANDIDATES) - set(public):
            await assert_refused(agent, path)


async def test_an_ignored_folder_is_refused_by_name_and_as_a_root(root):
    write_files(root, {".gitignore": "out/\n/src/local\n"})
    write_files(root, holding_a_word("out/x", "src/local", "src/open", ".ssh/work"))
    async with agent_in_memory(root) as agent:
        for tool in ("glob", "grep"):
            result = await runs(agent, step(tool, pattern="x", path="out"))
            assert "out is ignored by git" in result["calls"][0]["error"]["message"]
        await assert_refused(agent, "x", root=root / "out")
        await assert_refused(agent, "work", root=root / ".ssh")
        assert await searchable(agent, root=root / "src") == ["open"]


async def test_a_tracked_file_is_not_ignored(root):
    write_files(root, {".gitignore": "out/\n"} | holding_a_word("out/tracked", "out/loose"))
    git(root, "init")
    git(root, "add", "--force", "out/tracked")
    async with agent_in_memory(root) as agent:
        assert await searchable(agent) == ["out/tracked"]
        await assert_refused(agent, "out/loose")


async def test_the_excludes_of_the_repository_hold_in_its_worktrees_too(root, tmp_path):
    git(root, "init")
    git(root, "commit", "--allow-empty", "-m", "Begin")
    git(root, "worktree", "add", str(tmp_path / "linked"))
    write_files(root, {".git/info/exclude": "mine\n"})
    write_files(Path(os.environ["XDG_CONFIG_HOME"]), {"git/ignore": "*.private\n"})
    for project in (root, tmp_path / "linked"):
        write_files(project, holding_a_word("mine", "a.private", "open"))
        async with agent_in_memory(project) as agent:
            assert await searchable(agent) == ["open"]


async def test_the_excludes_that_the_users_configuration_names(root, tmp_path):
    write_files(Path.home(), {"excludes": "mine\n"})
    subprocess.run(["git", "config", "--global", "core.excludesFile", "~/excludes"], check=True)
    without_git = tmp_path / "plain"
    git(root, "init")
    for project in (root, without_git):
        write_files(project, holding_a_word("mine", "open"))
    async with agent_of_process(root, without_git) as agent:
        assert await searchable(agent, root=root) == ["open"]
        assert await searchable(agent, root=without_git) == ["open"]


async def test_repositories_around_and_inside_the_project(root):
    write_files(root, {".gitignore": "*.log\n/unrelated\n"})
    write_files(root, holding_a_word("app/a.log", "app/open", "app/lib/mine", "unrelated/a.log"))
    git(root, "init")
    git(root / "app/lib", "init")
    write_files(root, {"app/lib/.git/info/exclude": "mine\n"})
    async with agent_in_memory(root / "app", root / "unrelated") as agent:
        assert await searchable(agent, root=root / "app") == ["open"]
        assert await searchable(agent, root=root / "unrelated") == ["a.log"]


async def test_letter_case_counts_as_it_does_for_git(root):
    write_files(root, {".gitignore": "local\n"} | holding_a_word("LOCAL"))
    git(root, "init")
    git(root, "config", "core.ignoreCase", "true")
    async with agent_in_memory(root) as agent:
        await assert_refused(agent, "LOCAL")


async def test_files_named_like_secrets_are_refused_even_if_tracked(root):
    secret = [
        *(".env", "api/.ENV.production", ".env.local", "prod.env", ".envrc", ".env~", "id_rsa"),
        *("tls/server.key", "a.pem", "credentials.json", ".aws/credentials", ".netrc", ".npmrc"),
        *("config/secrets.yml", "terraform.tfstate.backup", "example/.env", "dist/.env"),
    ]
    ordinary = [
        *(".env.example", ".env.local.sample", "id_rsa.pub", "credentials.py", "secrets.md"),
        *("environment.yml", "vite.env.d.ts", "keys.py", "secrets.example.yml"),
    ]
    write_files(root, holding_a_word(*secret, *ordinary))
    git(root, "init")
    git(root, "add", ".")
    async with agent_in_memory(root) as agent:
        assert await searchable(agent) == sorted(ordinary)
        assert (await finds(agent, step("glob", pattern="**")))["paths"] == sorted(ordinary)
        for path in secret:
            await assert_refused(agent, path)


@pytest.mark.parametrize("planned_rules", [None, "!local\n"])
async def test_a_waiting_plan_opens_nothing(root, planned_rules):
    write_files(root, {".gitignore": "local\n"} | holding_a_word("local", "open"))
    files = {".gitignore": planned_rules} | holding_a_word(".env", "sub/local")
    after = {"manifestDigest": sealed(root, "open-up", files).manifest_digest}
    async with agent_in_memory(root) as agent:
        assert await searchable(agent, **after) == ["open"]
        for path in ("local", "sub/local", ".env"):
            await assert_refused(agent, path, **after)
