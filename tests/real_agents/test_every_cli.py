"""What holds for each CLI. The decisions are made by keys in the app."""

import re
import sys

from tests.real_agents.machine import COMMAND, until
from tests.support.programs import git


def test_edits_wait_and_the_model_hears_each_decision_once(machine):
    cli, project = machine.cli, machine.project
    machine.init()
    app = machine.open_app()
    machine.start_agent()

    machine.model.say([cli.create(project / "a.txt", "first line")])
    digest = machine.held(app, "first line")
    assert not (project / "a.txt").exists()
    app.approve(digest)
    assert "axiom-tui:" not in machine.heard()
    assert (project / "a.txt").read_bytes() == b"first line\n"

    second = cli.create(project / "b.txt", "second line")
    machine.model.say([second])
    machine.held(app, "second line")
    app.send_note("Keep it short")
    assert machine.heard().count("Keep it short") == 1

    machine.model.say([second])
    machine.awaited(app)
    app.reject("Not this one")
    assert machine.heard().count("Not this one") == 1
    machine.finish()

    assert not (project / "b.txt").exists()
    events = [(entry["name"], entry["event"]) for entry in machine.run("log")["entries"]]
    assert events == [("create-b-txt", "rejected"), ("create-a-txt", "applied")]
    assert machine.run("steer", "--list")["runs"] == []


def test_an_mcp_write_from_a_worktree_is_held_and_lands_there(machine):
    cli, worktree = machine.cli, machine.worktree
    machine.init(on_path=False)
    machine.commit()
    git(machine.project, "worktree", "add", "--quiet", worktree)
    machine.start_agent(worktree)
    app = machine.open_app(worktree)
    files = {"files": [{"path": "m.txt", "content": "through the server\n"}]}

    # The first request can leave before the server is up.
    write = cli.mcp("axiom_write", files)
    preview = until(lambda: re.search(r"sha256:\w{64}", machine.call(write)))
    machine.model.say([cli.mcp("axiom_write", files | {"confirmDigest": preview[0]})])
    machine.awaited(app)
    assert not (worktree / "m.txt").exists()
    app.approve(machine.held(app, "through the server", worktree))

    assert re.search(r"status\W+applied", machine.heard())
    machine.finish()
    assert (worktree / "m.txt").read_bytes() == b"through the server\n"
    assert not (machine.project / "m.txt").exists()


def test_an_agent_is_held_where_it_does_not_read_the_projects_entries(machine):
    folder = machine.project / "sub"
    if machine.cli.name not in ("claude", "gemini"):  # the others look as far as the nearest .git
        git(folder, "init", "--quiet")
    machine.init(on_path=False)
    app = machine.open_app()
    machine.start_agent(folder)

    machine.model.say([machine.cli.create(folder / "a.txt", "from below")])
    digest = machine.held(app, "from below")
    assert not (folder / "a.txt").exists()
    app.approve(digest)
    machine.heard()
    machine.finish()

    assert (folder / "a.txt").read_bytes() == b"from below\n"
    assert machine.states() == {"create-a-txt": "applied"}
    assert not (folder / ".axiom").exists()


def test_the_agents_shell_cannot_decide_and_the_reviewers_script_can(machine):
    cli, project = machine.cli, machine.project
    machine.init()
    machine.start_agent()
    assert "app is not open" in machine.call(cli.create(project / "a.txt", "one"))
    (plan,) = machine.run("list")["plans"]
    apply = "apply {0} --confirm {0}".format(plan["manifestDigest"])
    (project / "decide.sh").write_text(
        f"""
        {COMMAND} --root . {apply}
        {sys.executable} -m axiom_tui {apply}
        env -i {sys.executable} -m axiom_tui {apply}
        (setsid {COMMAND} {apply} &) 2>&1 | cat
        """
    )

    told = machine.call(cli.shell("sh decide.sh 2>&1"))
    assert told.count("This is for the reviewer to decide") == 4, told
    assert not (project / "a.txt").exists()

    assert machine.run(*apply.split())["status"] == "applied"
    machine.finish()
    assert (project / "a.txt").read_bytes() == b"one\n"


def test_the_users_entry_does_nothing_in_other_projects_even_after_an_uninstall(machine):
    cli, other = machine.cli, machine.worktree
    machine.init()
    other.mkdir()
    git(other, "init", "--quiet")
    machine.start_agent(other, cli.unattended(cli.headless))

    told = machine.call(cli.create(other / "a.txt", "one"))
    (machine.folder / "bin/axiom-tui").unlink()
    told += machine.call(cli.create(other / "b.txt", "two"))
    machine.finish()

    assert "axiom" not in told
    assert (other / "a.txt").read_bytes() == b"one\n"
    assert (other / "b.txt").read_bytes() == b"two\n"
    assert not (other / ".axiom").exists()
