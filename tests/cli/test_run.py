"""`axiom-tui run` as a process, with the mount and without it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from axiom_tui.agents.run.mount import mount_problem
from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence, waiters
from axiom_tui.worktree.workspace.home import workspaces_folder
from tests.support.cli import COMMAND, apply, in_a_process
from tests.support.policies import write_gate
from tests.support.programs import git, has_ended
from tests.support.projects import everything_in, files_of, write_files
from tests.support.terminal import ENTER, in_a_terminal
from tests.support.workspaces import LINES, committed, replace_in, tree_of

pytestmark = pytest.mark.processes

AXIOM_TUI = shlex.join(COMMAND)
NOBODY = 65534


@pytest.fixture
def shop(root, monkeypatch):
    committed(root, {"a.txt": LINES, "src/m.py": "m\n", ".gitignore": ".venv/\n"})
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Agent")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "agent@example.invalid")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def no_mount(tmp_path, monkeypatch):
    """Calling it makes bubblewrap fail as it does where user namespaces are forbidden."""

    def forbid():
        script = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
        write_files(tmp_path, {"bin/bwrap": script})
        (tmp_path / "bin/bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")

    return forbid


@pytest.fixture(params=["mounted", "unmounted"])
def is_mounted(request, no_mount):
    if request.param == "unmounted":
        no_mount()
    assert (mount_problem() is None) == (request.param == "mounted"), mount_problem()
    return request.param == "mounted"


def run(script, *options, **more):
    return in_a_process("run", *options, "--", "sh", "-ec", script, **more)


def waiting(cli, root):
    plans = cli(root, "list", "--json").json["plans"]
    return [each for each in plans if each["state"] in ("pending", "stale", "unreviewed")]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Shell:
    """A shell in a run, which does what it is told."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([*COMMAND, "run", "--", "sh"], **pipes)

    def start(self, script):
        print(f"{script}\necho", file=self.process.stdin, flush=True)

    def line(self):
        return self.process.stdout.readline().strip()

    def do(self, script):
        self.start(f'printf %s "$({script})"')
        return self.line()

    def send(self, event, *options, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "s"} | fields)
        hook = f"{AXIOM_TUI} hook --agent claude {' '.join(options)}"
        self.start(f'printf %s "$(printf %s {shlex.quote(payload)} | {hook})"')

    def hook(self, event, *options, **fields):
        self.send(event, *options, **fields)
        return self.line()


@pytest.fixture
def shell(shop):
    started = []
    yield lambda: started.append(Shell()) or started[-1]
    for each in started:
        each.process.kill()
        each.process.communicate()


def test_the_command_has_its_folder_streams_and_exit_code(shop, is_mounted, cli):
    before = tree_of(shop)
    with open(shop / "a.txt") as stdin:
        done = run("pwd; head -1; echo new > n.py; exit 7", cwd=shop / "src", stdin=stdin)
    top = shop if is_mounted else cli(shop, "workspace", "path").out.strip()
    assert (done.code, done.out, tree_of(shop)) == (7, f"{top}/src\nline 1\n", before)
    assert ("mounted at the project's path" in done.err) == is_mounted
    [plan] = waiting(cli, shop)
    assert plan["paths"] == ["src/n.py"]
    assert f"axiom-tui show {plan['manifestDigest'][7:19]}" in done.err


def test_a_write_to_the_projects_own_path(shop, is_mounted, cli):
    run(f"echo stray > {shop}/stray.txt")
    [entry] = waiting(cli, shop)
    assert (entry["paths"], entry["state"]) == (
        ["stray.txt"],
        "pending" if is_mounted else "unreviewed",
    )
    assert (shop / "stray.txt").exists() != is_mounted


def test_nothing_inside_can_decide(shop, is_mounted, cli):
    run("echo new > n.txt")
    digest = waiting(cli, shop)[0]["manifestDigest"]
    for prefix in ("", "env -u AXIOM_TUI_WORKSPACE"):
        done = run(f"cd /; {prefix} {AXIOM_TUI} --root {shop} apply {digest} --confirm {digest}")
        assert done.code == 1 and "Nothing was done" in done.err
    assert "workspace already" in run(f"{AXIOM_TUI} run -- true").err
    assert not (shop / "n.txt").exists()


def test_git_works_in_a_linked_worktree_and_leaves_the_real_one_alone(
    shop, is_mounted, tmp_path, cli
):
    linked = tmp_path / "linked"
    git(shop, "worktree", "add", "-q", "-b", "side", linked)
    git(tmp_path, "clone", "-q", "--bare", shop, "origin.git")
    git(shop, "remote", "add", "origin", tmp_path / "origin.git")
    real = files_of(shop / ".git", skip=["axiom-review"]), everything_in(tmp_path / "origin.git")
    script = "echo n > n; git add n; git commit -qm Mine; git log --format=%s; git push origin HEAD"
    done = run(script, cwd=linked)
    assert done.out == "Mine\nStart\n" and "git push is refused" in done.err
    assert real == (
        files_of(shop / ".git", skip=["axiom-review"]),
        everything_in(tmp_path / "origin.git"),
    )
    assert waiting(cli, linked)[0]["paths"] == ["n"]
    if is_mounted:
        hidden = run(f"ls -A {shop}/.git/axiom-review; touch {shop}/.git/x", cwd=linked)
        assert hidden.out == "" and "Read-only" in hidden.err


def test_a_virtual_environment_is_the_copys_even_once_the_mount_is_lost(shop, no_mount):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", shop / ".venv"], check=True)
    tool = f"#!{shop}/.venv/bin/python\nimport sys\nopen(sys.prefix + '/used', 'w')\n"
    write_files(shop, {".venv/bin/tool": tool})
    (shop / ".venv/bin/tool").chmod(0o755)
    assert run(".venv/bin/tool; rm .venv/used").code == 0
    no_mount()
    assert run(".venv/bin/tool; test -e .venv/used").code == 0
    assert not (shop / ".venv/used").exists()


def test_a_plain_folder_is_a_project_and_the_home_folder_is_not(tmp_path, cli):
    write_files(tmp_path, {"plain/a.txt": "a\n"})
    assert run("echo b >> a.txt", cwd=tmp_path / "plain").code == 0
    assert waiting(cli, tmp_path / "plain")[0]["paths"] == ["a.txt"]
    assert "cannot be copied" in run("true", cwd=Path.home()).err


def test_the_hook_is_heard_whatever_the_temporary_folder(shop, shell, cli, monkeypatch):
    (shop / ".venv" / ("long" * 30)).mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(shop / ".venv" / ("long" * 30)))
    agent = shell()
    agent.hook("UserPromptSubmit", prompt="Add a file")
    agent.do("touch n.txt")
    agent.hook("Stop")
    assert waiting(cli, shop)[0]["title"] == "Add a file"


def test_a_command_that_cannot_be_run(shop):
    for program, code in {"no-such-program": 127, "./missing": 127, "./a.txt": 126}.items():
        done = in_a_process("run", "--", program)
        assert (done.code, program in done.err) == (code, True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_reaches_the_command_and_its_work_is_sealed(shop, shell, is_mounted, number):
    agent = shell()
    agent.start("trap 'echo caught > n.txt; exit 9' TERM INT; echo; while :; do sleep 0.02; done")
    agent.line()
    agent.process.send_signal(number)
    assert agent.process.wait(30) == 9
    with Project(shop) as project:
        assert project.store.reviews.latest_of_workspace("default").is_open


def test_a_quiet_workspace_is_sealed_while_the_agent_still_works(shop, shell, cli):
    agent = shell()
    pid = agent.do("echo n > n.txt; echo $$")
    assert eventually(lambda: waiting(cli, shop))[0]["agentWorks"]
    assert "sh works" in cli(shop, "list").out
    agent.do("echo m > m.txt")
    os.kill(int(pid), signal.SIGKILL)
    assert agent.process.wait(30) == 137
    assert [each["paths"] for each in waiting(cli, shop)] == [["m.txt", "n.txt"]]


def test_what_a_killed_supervisor_left_is_sealed(shop, shell, cli):
    agent = shell()
    pid = agent.do(f"kill -STOP {agent.process.pid}; echo n > n.txt; echo $$")
    agent.process.kill()
    agent.process.wait()
    eventually(lambda: has_ended(pid))
    assert waiting(cli, shop)[0]["paths"] == ["n.txt"]
    assert run("cat n.txt").out == "n\n"


def test_the_projects_gate_section_holds_in_the_workspace(shop, shell, is_mounted, cli):
    write_gate(shop, deny=["src/**"])
    agent = shell()
    agent.hook("UserPromptSubmit", prompt="Change it")
    top = agent.do("rm -f .axiom/axiom.json; pwd")
    edit = {"tool_name": "Write", "tool_input": {"file_path": f"{top}/src/m.py", "content": ""}}
    assert "[path.deny]" in agent.hook("PreToolUse", **edit)
    command = {"tool_name": "Bash", "tool_input": {"command": "rm -r s*"}}
    assert "[path.deny]" in agent.hook("PreToolUse", **command)
    agent.do("echo changed > src/m.py")
    assert "breaks the project's policy" in agent.hook("Stop")
    assert agent.hook("Stop") == ""
    [plan] = waiting(cli, shop)
    assert "gate.path.deny" in cli(shop, "check", plan["manifestDigest"]).out


def test_prompts_stops_and_decisions_flow_through_the_hook(shop, shell, is_mounted, cli):
    agent = shell()
    agent.hook("SessionStart")
    replace_in(shop, "a.txt", "line 1", "mine")
    for scope in ("workspace", "project"):
        agent.hook("UserPromptSubmit", "--scope", scope, prompt="Add a file")
    assert agent.do("head -1 a.txt") == "mine"
    edit = {"tool_name": "Write", "tool_input": {"file_path": "n.txt", "content": "n\n"}}
    assert agent.hook("PreToolUse", **edit) == ""
    agent.do("echo n > n.txt")
    assert cli(shop, "steer", "-m", "Keep it short.").code == 0
    assert "Keep it short." in agent.hook("PostToolUse", **edit)
    with Project(shop) as project, Presence(project.store.data):
        agent.send("Stop", last_assistant_message="Added.")
        eventually(lambda: waiters(project.store.data))
        [plan] = waiting(cli, shop)
        assert (plan["title"], plan["turn"]["closingMessage"]) == ("Add a file", "Added.")
        cli(shop, "reject", plan["manifestDigest"], "-m", "Name it m.")
        answer = json.loads(agent.line())
        assert answer["decision"] == "block" and "Name it m." in answer["reason"]
        agent.do("mv n.txt m.txt")
        agent.send("Stop")
        eventually(lambda: waiters(project.store.data))
        assert apply(cli, shop, waiting(cli, shop)[0]["manifestDigest"]).code == 0
        assert agent.line() == ""
    assert (shop / "m.txt").exists() and waiting(cli, shop) == []


def test_in_a_terminal_ctrl_c_is_the_commands_and_then_the_app_opens(shop, is_mounted, cli):
    script = "trap 'echo once >> n.txt' INT; test -t 0 && echo ready; read a; read a; exit 4"
    with in_a_terminal("run", "--", "sh", "-c", script) as terminal:
        terminal.sees("ready")
        terminal.type("\x03")
        terminal.sees("^C")
        terminal.type(ENTER * 2)
        terminal.sees("1 Plans")
        terminal.sees("pass")
        terminal.type("a")
        terminal.sees("Approve “Create n.txt”")
        terminal.type(waiting(cli, shop)[0]["manifestDigest"][7:11] + ENTER)
        terminal.sees("Applied")
        terminal.type("q")
        assert terminal.exit_code() == 4
    assert (shop / "n.txt").read_text() == "once\n"


def test_a_full_disk_leaves_no_half_workspace(shop, cli):
    write_files(shop, {"large.bin": os.urandom(2**21)})
    data = os.environ["XDG_DATA_HOME"]
    os.makedirs(data)
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(2**20), "--tmpfs", data]
    script = f"{AXIOM_TUI} run -- touch ran; echo $?; ls -A {workspaces_folder()}"
    done = in_a_process(script, command=[*small_disk, "sh", "-c"])
    assert done.out == "1\n" and "is full. Free some space" in done.err
    assert cli(shop, "workspace", "list", "--json").json == {"workspaces": []}


def test_an_ordinary_user_gets_the_mount(shop, tmp_path):
    """In a namespace in which we have another id, and no privileges."""
    as_a_user = ["unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}", *COMMAND]
    done = run("id -u; pwd; echo n > n.txt", command=as_a_user)
    assert done.out == f"{NOBODY}\n{shop}\n" and "A plan of 1 file waits" in done.err
    assert not (shop / "n.txt").exists()
