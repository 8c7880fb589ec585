"""With each CLI: one review for a whole turn, and writes that no hook can see coming."""

from axiom_tui.agents.hooks.dialects import DIALECTS
from tests.support.projects import files_of, write_files

NUMBERED = "".join(f"line {number}\n" for number in range(1, 13))
OLD_FILES = [f"src/old_{number}.txt" for number in range(5)]
NEW_FILES = [f"src/new/file_{number}.txt" for number in range(10)]
SHELL_WRITES = {
    "README.md": "sed -i s/Project/Greetings/ README.md",
    "tool.bin": "rm tool.bin",
    "table.txt": "seq 3 > table.txt",
}


def writes_in(machine):
    """Oldest first."""
    return [each for each in machine.run("log")["entries"][::-1] if each["event"] == "applied"]


def write_the_feature(machine):
    """Fifteen edits, several to a message, and three shell writes."""
    cli, project = machine.cli, machine.project
    told = machine.call(*(cli.create(project / path, f"in {path}") for path in NEW_FILES))
    if reads := cli.reads(*(project / path for path in OLD_FILES)):
        told += machine.call(*reads)
    told += machine.call(*(cli.replace(project / path, "line 2", "hello") for path in OLD_FILES))
    for command in SHELL_WRITES.values():
        told += machine.call(cli.shell(command))
    assert "axiom-tui:" not in told


def test_a_turn_takes_one_decision_and_a_session_is_undone_around_a_hand_edit(machine):
    cli, project = machine.cli, machine.project
    write_files(project, dict.fromkeys(OLD_FILES, NUMBERED) | {"tool.bin": b"\0\xff\r\n"})
    (project / "tool.bin").chmod(0o750)
    (project / "src/new").mkdir()  # Copilot CLI makes no folders
    machine.init("--review", "turn")
    app = machine.open_app()

    machine.start_agent(arguments=cli.unattended(cli.asked("Add the greetings")))
    start = files_of(project)  # some CLIs write their own settings as they start
    write_the_feature(machine)
    machine.model.say("The greetings are in.")
    machine.awaited(app)
    first = machine.entry()
    assert first["paths"] == sorted([*OLD_FILES, *NEW_FILES, *SHELL_WRITES])
    app.sees("Add the greetings")
    app.sees("The greetings are in.")
    writes = writes_in(machine)
    assert [each["command"] for each in writes[-3:]] == list(SHELL_WRITES.values())
    assert {each["source"] for each in writes} == {"tool"}
    assert len(writes) == 18
    for turn in (each["turn"] for each in writes):
        assert turn["prompt"].strip('"') == "Add the greetings"  # `opencode run` adds quotes
        assert turn["closingMessage"] == "The greetings are in."

    app.comment_on_the_first_file("Why this title")
    app.reject("Greet the world")
    told, times = machine.heard(), 2 if cli.repeats_stop_reason else 1
    assert told.count("Greet the world") == told.count("Why this title") == times, told
    machine.call(cli.replace(project / OLD_FILES[0], "hello", "hello world"))
    machine.model.say("It greets the world now.")
    machine.awaited(app)
    app.sees("Only what changed since")
    app.sees("hello world")
    revised = machine.entry()
    assert revised["paths"] == first["paths"]
    assert revised["manifestDigest"] != first["manifestDigest"]
    app.keep(revised["manifestDigest"])
    machine.await_exit()

    edited = project / OLD_FILES[0]
    edited.write_text(edited.read_text().replace("line 7", "by hand"))
    machine.start_agent(arguments=cli.unattended(cli.asked("Say goodbye", resumes=True)))
    machine.call(cli.shell(f"sed -i 's/line 12/goodbye/' {OLD_FILES[0]}"))
    machine.model.say("It says goodbye.")
    machine.awaited(app)
    app.sees("It says goodbye.")
    assert "by hand" not in app.screen
    app.keep(machine.entry()["manifestDigest"])
    machine.await_exit()

    entries = machine.run("log")["entries"][::-1]
    decisions = [each for each in entries if each["event"] != "applied"]
    assert [each["event"] for each in decisions] == ["rejected", "kept", "kept"]
    closings = {each["turn"]["id"]: each["turn"]["closingMessage"] for each in entries}
    assert list(closings.values()) == ["It greets the world now.", "It says goodbye."]
    (session,) = {each["session"] for each in entries}
    machine.take_back(f"session:{session}")
    by_hand = NUMBERED.replace("line 7", "by hand").encode(), start[OLD_FILES[0]][1]
    assert files_of(project) == start | {OLD_FILES[0]: by_hand}


def test_with_no_app_shell_writes_are_recorded_and_the_model_hears_of_undo_and_freeze(machine):
    cli, project = machine.cli, machine.project
    machine.init()
    machine.start_agent()

    failing = "echo half > a.txt; exit 3"
    assert "axiom-tui:" not in machine.call(cli.shell(failing))
    machine.finish()
    (write,) = writes_in(machine)
    assert (write["command"], write["review"]) == (failing, "unreviewed")

    machine.take_back(machine.entry()["manifestDigest"])
    assert not (project / "a.txt").exists()
    told = machine.start_agent(arguments=cli.asked("Go on", resumes=True))
    if not DIALECTS[cli.name].listens_at_prompt:
        told = machine.call(cli.shell("true"))
    assert told.count("took back") == 1, told
    assert "a.txt" in told

    machine.run("freeze", "-m", "An incident")
    told = machine.call(cli.shell("echo more > b.txt; exit 3"))
    assert told.count("Stop, write nothing more") == 1, told
    assert "An incident" in told
    assert "took back" not in told
    machine.finish()
    assert writes_in(machine)[-1]["despiteFreeze"]
    assert machine.entry()["paths"] == ["b.txt"]


def test_an_unpredictable_edit_is_held_once_written_and_a_rejection_puts_it_back(machine):
    cli, path = machine.cli, machine.project / "mixed.txt"
    mixed_endings = b"one\r\ntwo\nthree\n"
    path.write_bytes(mixed_endings)
    machine.init()
    app = machine.open_app()
    machine.start_agent(arguments=cli.unattended(cli.headless))
    if reads := cli.reads(path):
        machine.call(*reads)

    machine.model.say([cli.replace(path, "two", "second line")])
    machine.awaited(app)
    app.sees("This edit is written already")
    assert b"second line" in path.read_bytes()
    app.reject("Leave it alone")

    told = machine.heard()
    assert (told.count("Leave it alone"), told.count("the edit was undone")) == (1, 1), told
    assert path.read_bytes() == mixed_endings
    machine.finish()
    assert "unreviewed" not in machine.states().values()
