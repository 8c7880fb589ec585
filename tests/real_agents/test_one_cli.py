"""What only some CLIs do."""

import json
import os

import pytest

from tests.real_agents.machine import until
from tests.real_agents.model_server import ToolCall


def only(*agents):
    return pytest.mark.parametrize("agent", agents)


@only("codex")
def test_a_model_that_stops_waiting_for_a_slow_review_hears_the_decision(machine):
    machine.init()
    app = machine.open_app()
    machine.start_agent()

    told = machine.call(machine.cli.create(machine.project / "a.txt", "slow line"))
    assert "waiting for its reviewer" in told
    until(lambda: "waits" not in app.screen)
    machine.model.say("I have made the edit.")
    machine.awaited(app)
    app.reject("Too late")

    assert machine.heard().count("Too late") == 1
    machine.finish()
    assert not (machine.project / "a.txt").exists()


@only("codex")
def test_a_patch_that_is_sent_twice_runs_once(machine):
    notes = machine.project / "sub/notes.txt"
    patch = (
        "*** Begin Patch\n*** Update File: sub/notes.txt\n@@\n notes\n+added line\n*** End Patch"
    )
    call = f"tools.apply_patch({json.dumps(patch)})"
    machine.init()
    app = machine.open_app()
    machine.start_agent()

    machine.model.say([ToolCall("exec", f"text(await Promise.allSettled([{call}, {call}]))")])
    app.approve(machine.held(app, "added line"))
    until(lambda: sorted(plan["state"] for plan in machine.run("list")["plans"])[1:] == ["pending"])
    app.sees("1 waiting")
    app.reject("Once is enough")
    assert "Once is enough" in machine.heard()

    assert notes.read_bytes() == b"notes\nadded line\n"


@only("codex")
def test_a_patch_in_a_here_document_has_one_review(machine):
    patch = "*** Begin Patch\n*** Add File: a.txt\n+by the shell\n*** End Patch"
    machine.init()
    app = machine.open_app()
    machine.start_agent()

    machine.model.say([machine.cli.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")])
    app.approve(machine.held(app, "by the shell"))
    machine.heard()
    machine.finish()

    assert (machine.project / "a.txt").read_bytes() == b"by the shell\n"
    assert machine.states() == {"create-a-txt": "applied"}


@only("codex")
def test_doctor_and_the_header_say_so_until_the_hooks_are_trusted(machine):
    machine.init()
    app = machine.open_app()
    app.sees("codex not held")
    assert not machine.run("doctor")["ok"]

    window = machine.open_agent()
    window.sees("Trust all and continue")
    until(lambda: trust_the_hooks(window), lambda: window.screen)
    until(lambda: "not held" not in app.screen.splitlines()[0], lambda: window.screen)
    assert machine.run("doctor")["ok"]

    machine.start_agent(arguments=machine.cli.untrusted)
    machine.model.say([machine.cli.create(machine.project / "a.txt", "trusted line")])
    machine.held(app, "trusted line")
    assert not (machine.project / "a.txt").exists()


def trust_the_hooks(window):
    """One key at a time, since Codex drops those that come right after it has asked."""
    screen = window.screen
    if "Trust all and continue" not in screen:
        return True
    window.press("Enter" if "› 2." in screen else "2")
    return False


@only("claude")
def test_esc_during_a_hold_takes_the_plan_out_and_says_why(machine):
    machine.init()
    app, window = machine.open_app(), machine.open_agent()
    window.sees("❯")
    window.enter("work")
    edit = machine.cli.create(machine.project / "a.txt", "held line")
    machine.model.say([edit])
    machine.held(app, "held line")

    window.press("Escape")
    app.sees("Interrupted in Claude Code before a decision")
    assert machine.states() == {"create-a-txt": "dismissed"}

    machine.model.say([edit])
    window.enter("go on")
    app.approve(machine.held(app, "1 waiting"))
    until(lambda: machine.states() == {"create-a-txt": "applied"})


@only("gemini")
def test_a_decline_at_the_second_prompt_withdraws_the_approval_and_says_why(machine):
    machine.init()
    app, window = machine.open_app(), machine.open_agent()
    window.sees("Type your message")
    machine.model.say([machine.cli.create(machine.project / "a.txt", "held line")])
    submit(window, "work", machine)
    app.approve(machine.held(app, "held line"))

    window.sees("Allow once")
    app.sees("asking again")
    window.press("Escape")
    window.sees("Request cancelled")
    submit(window, "something else", machine)

    app.sees("Declined or interrupted in Gemini CLI")
    assert machine.states() == {"create-a-txt": "dismissed"}
    assert not (machine.project / "a.txt").exists()


def submit(window, prompt, machine):
    """Gemini CLI takes an Enter right after other keys for part of a paste."""
    window.enter(prompt)
    until(lambda: machine.model.heard(0.5) or window.press("Enter"), lambda: window.screen)


@only("claude", "codex", "gemini", "copilot")
def test_a_note_during_the_last_message_reaches_the_model(machine):
    machine.init()
    machine.start_agent()
    assert machine.run("steer", "-m", "One more thing")["status"] == "accepted"

    machine.model.say("All done.")
    assert "One more thing" in machine.heard()
    machine.finish()


@only("copilot")
def test_copilot_also_runs_claudes_entries_and_the_edit_has_one_review(machine):
    machine.init()
    machine.init(agent="claude")
    app = machine.open_app()
    machine.start_agent()

    machine.model.say([machine.cli.create(machine.project / "a.txt", "one line")])
    app.approve(machine.held(app, "one line"))
    assert "axiom-tui:" not in machine.heard()
    machine.finish()

    assert machine.states() == {"create-a-txt": "applied"}


@only("gemini")
@pytest.mark.parametrize(("tools", "most_bytes"), [("core", 2500), ("all", 12_500)])
def test_the_tool_list_adds_little_to_each_request(machine, tools, most_bytes):
    machine.init()
    settings = machine.project / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace('"core"', json.dumps(tools)))
    machine.start_agent()

    ours = [tool for tool in machine.model.requests[-1].tools if "axiom" in tool["name"]]
    assert len(ours) == {"core": 3, "all": 22}[tools]
    assert len(os.fsencode(json.dumps(ours, separators=(",", ":")))) <= most_bytes


@only("claude")
def test_a_message_that_is_typed_during_a_hold_leaves_the_plan_waiting(machine):
    machine.init()
    app, window = machine.open_app(), machine.open_agent()
    window.sees("❯")
    window.enter("work")
    machine.heard()
    machine.model.say([machine.cli.create(machine.project / "a.txt", "held line")])
    digest = machine.held(app, "held line")

    window.enter("and add a test")
    window.sees("queued")
    assert machine.states() == {"create-a-txt": "pending"}
    app.approve(digest)

    assert "and add a test" in machine.heard()
    assert machine.states() == {"create-a-txt": "applied"}


@only("copilot", "opencode")
def test_a_subagent_with_a_session_of_its_own_works_within_the_turn(machine):
    cli = machine.cli
    task = {"description": "A part", "prompt": "Do a part"} | {
        "copilot": {"name": "part", "agent_type": "general-purpose", "mode": "sync"},
        "opencode": {"subagent_type": "general"},
    }[cli.name]
    machine.init("--review", "turn")
    app = machine.open_app()
    machine.start_agent()

    assert "Do a part" in machine.call(ToolCall("task", task))
    machine.call(cli.shell("echo part > a.txt"))
    machine.model.say("My part is done.")
    assert "My part is done." in machine.heard()
    machine.call(cli.shell("echo rest > b.txt"))
    machine.model.say("All is done.")

    machine.awaited(app)
    app.sees("All is done.")
    assert machine.entry()["paths"] == ["a.txt", "b.txt"]
