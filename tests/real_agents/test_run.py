"""Each CLI under `axiom-tui run`. No project is wired, unless the test says so."""

import re
import shutil

from tests.real_agents.machine import COMMAND, RUN, until
from tests.real_agents.test_one_cli import only
from tests.support.projects import files_of

# `run` cannot tell which CLI this is. The window stays open for what the CLI has said.
RUN_BY_A_SCRIPT = (COMMAND, "run", "--name", "other", "sh", "-c", '"$@"; read line', "sh")


def waiting(machine):
    (plan,) = [plan for plan in machine.run("list")["plans"] if plan["state"] == "pending"]
    return plan


def once_it_holds(machine, path):
    """A workspace that falls quiet is sealed, even in the middle of a turn."""
    until(lambda: any(path in plan["paths"] for plan in machine.run("list")["plans"]))
    return waiting(machine)


def at_its_stop(machine, app):
    """The plan, once the app shows it. One from the middle of the turn may be on the screen."""
    machine.awaited(app)
    plan = waiting(machine)

    def is_shown():
        screen = app.screen
        if "m show the newer plan" in screen:
            app.press("m")
        return plan["manifestDigest"][:11] in screen

    until(is_shown, lambda: app.screen)
    return plan


def land(machine):
    digest = waiting(machine)["manifestDigest"]
    result = machine.run("apply", digest, "--confirm", digest)
    assert result.get("status") == "applied", result


def take_a_turn(machine, project):
    """The edit tools name absolute paths, and so does one of the shell's writes."""
    cli = machine.cli
    told = machine.call(
        cli.create(project / "a.txt", "by the tool"), *cli.reads(project / "README.md")
    )
    told += machine.call(cli.replace(project / "README.md", "# Project", "# Greetings"))
    script = f"rm sub/notes.txt; echo 'exit 0' > {project}/tool.sh; chmod +x tool.sh"
    told += machine.call(cli.shell(script))
    assert "axiom-tui:" not in told


def test_nothing_lands_until_the_digest_is_confirmed_and_then_all_of_the_turn(machine):
    cli, project, twin = machine.cli, machine.project, machine.worktree
    arguments = cli.without_trust(cli.unattended(cli.asked("Add the greetings")))
    shutil.copytree(project, twin)
    machine.start_agent(twin, arguments)
    take_a_turn(machine, twin)
    machine.finish()
    shutil.rmtree(twin / ".claude", ignore_errors=True)  # its very first start moves a setting here
    before = files_of(project)

    machine.start_agent(arguments=arguments, under=RUN)
    take_a_turn(machine, project)
    digest = once_it_holds(machine, "tool.sh")["manifestDigest"]
    apply = f"{COMMAND} --root {project} apply {digest} --confirm {digest}"
    told = machine.call(cli.shell(f"{apply} 2>&1; env -i {apply} 2>&1"))
    assert told.count("only a person outside it can decide") == 2, told
    machine.finish()
    assert files_of(project) == before
    assert "Add the greetings" in waiting(machine)["turn"]["prompt"]

    land(machine)
    assert files_of(project) == files_of(twin)


@only("claude")
def test_in_a_terminal_the_reviewer_rejects_approves_edits_and_sends_a_note(machine):
    cli, project = machine.cli, machine.project
    app, window = (
        machine.open_app(),
        machine.open_agent(*cli.unattended([]), "--allowedTools", "Bash", under=RUN),
    )
    window.sees("❯")
    window.enter("Add a greeting")
    machine.heard()
    machine.call(cli.create(project / "a.txt", "hello"))
    machine.model.say("The greeting is in.")
    at_its_stop(machine, app)
    app.sees("Add a greeting")
    app.sees("The greeting is in.")

    app.comment_on_the_first_file("Why so short")
    app.reject("Greet the world")
    told = machine.heard()
    assert told.count("Greet the world") == told.count("Why so short") == 2, told
    machine.call(cli.replace(project / "a.txt", "hello", "hello world"))
    machine.model.say("It greets the world now.")
    plan = at_its_stop(machine, app)
    assert not (project / "a.txt").exists()
    app.sees("It greets the world now.")
    app.approve(plan["manifestDigest"])
    until(lambda: (project / "a.txt").exists(), lambda: app.screen)
    assert (project / "a.txt").read_bytes() == b"hello world\n"

    (project / "README.md").write_text("# By hand\n")
    window.enter("Read the title")
    assert "Read the title" in machine.heard()
    app.send_note("Keep it short", "accepted")
    told = machine.call(cli.shell("cat README.md"))
    assert "# By hand" in told
    assert told.count("Keep it short") == 1, told
    machine.model.say("I have read it.")
    window.sees("I have read it.")
    assert "pending" not in machine.states().values()


@only("claude", "codex", "opencode")
def test_in_a_wired_project_no_edit_is_held_and_each_event_counts_once(machine):
    cli, project = machine.cli, machine.project
    machine.init()
    machine.commit()
    app = machine.open_app()
    before = files_of(project)
    machine.start_agent(arguments=cli.unattended(cli.asked("Add the greetings")), under=RUN)

    assert "axiom-tui:" not in machine.call(cli.create(project / "a.txt", "by the tool"))
    files = {"files": [{"path": "m.txt", "content": "through the server\n"}]}
    write = cli.mcp("axiom_write", files)
    preview = until(lambda: re.search(r"sha256:\w{64}", machine.call(write)))
    told = machine.call(cli.mcp("axiom_write", files | {"confirmDigest": preview[0]}))
    assert "This changed your workspace" in told

    app.send_note("Keep it short", "accepted")
    told = machine.call(cli.shell("cat a.txt m.txt"))
    assert "by the tool" in told
    assert "through the server" in told
    assert told.count("Keep it short") == 1, told
    machine.model.say("The greetings are in.")
    at_its_stop(machine, app)
    app.reject("Think again")
    told = machine.heard()
    assert told.count("Think again") == (2 if cli.repeats_stop_reason else 1), told

    machine.call(cli.shell("echo thought >> a.txt"))
    machine.model.say("I have thought again.")
    plan = at_its_stop(machine, app)
    assert files_of(project) == before
    assert [path for path in plan["paths"] if not path.startswith(".")] == ["a.txt", "m.txt"]
    assert not any(path.startswith(".axiom/") for path in plan["paths"])
    app.approve(plan["manifestDigest"])
    machine.await_exit()
    assert (project / "m.txt").read_bytes() == b"through the server\n"
    assert [entry["event"] for entry in machine.run("log")["entries"]] == ["applied", "rejected"]


@only("claude")
def test_without_bubblewrap_the_agent_works_in_the_copys_own_folder(machine):
    cli, project = machine.cli, machine.project
    machine.uninstall("bwrap")
    (check,) = [each for each in machine.run("doctor")["checks"] if each["subject"] == "run"]
    assert "bubblewrap" in check["fix"]
    before = files_of(project)

    machine.start_agent(arguments=cli.unattended(cli.asked("Add a greeting")), under=RUN)
    copy = re.search(r"/[\w./-]+/workspaces/[\w./-]+", machine.call(cli.shell("pwd")))[0]
    machine.call(cli.create(f"{copy}/a.txt", "by the tool"))
    machine.call(cli.shell("echo more >> a.txt"))
    machine.finish()
    assert files_of(project) == before
    assert "Add a greeting" in waiting(machine)["turn"]["prompt"]

    land(machine)
    assert (project / "a.txt").read_bytes() == b"by the tool\nmore\n"


@only("codex")
def test_codex_trusts_our_hooks_and_still_no_other(machine):
    ran = machine.home / "ran"
    own = f'hooks.Stop=[{{hooks=[{{type="command",command="touch {ran}"}}]}}]'
    for arguments in (machine.cli.untrusted, machine.cli.headless):
        assert not ran.exists()
        machine.start_agent(arguments=[*arguments, "-c", own], under=RUN)
        machine.call(machine.cli.shell("echo text >> a.txt"))
        machine.finish()
        assert waiting(machine)["turn"]["closingMessage"] == "Done."
    assert ran.exists()


def write_in_codex(machine, name, under):
    """Through its terminal app, which stays open."""
    machine.model.say([machine.cli.shell(f"echo text > {name}.txt")], f"I wrote {name}.")
    window = machine.open_agent("-s", "workspace-write", "work", under=under, name=name)
    window.sees(f"I wrote {name}.")
    return window


def has_daemon(machine):
    return any("--managed-daemon" in each.info["cmdline"] for each in machine.processes())


@only("codex")
def test_codex_neither_leaves_a_daemon_behind_nor_attaches_to_one_outside(machine):
    project = machine.project
    first = write_in_codex(machine, "first", RUN)
    assert not has_daemon(machine)
    first.tmux("kill-session", "-t", "first")
    until(lambda: not machine.processes(), machine.processes)

    write_in_codex(machine, "plain", ())
    assert has_daemon(machine)
    machine.open_agent("work", under=RUN_BY_A_SCRIPT, name="script").sees("--no-daemon")
    write_in_codex(machine, "second", RUN)

    assert once_it_holds(machine, "second.txt")["paths"] == ["first.txt", "second.txt"]
    assert [path.name for path in project.glob("*.txt")] == ["plain.txt"]


@only("claude")
def test_claude_starts_no_background_session_even_from_a_script(machine):
    window = machine.open_agent("--bg", "work", under=RUN_BY_A_SCRIPT)
    window.sees("'--bg' is disabled")
    assert machine.model.requests == []
