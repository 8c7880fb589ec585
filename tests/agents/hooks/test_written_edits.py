"""An edit that cannot be predicted runs, and is held on what it wrote. So is one that diverges."""

import json
import shlex

import pytest

from axiom_tui.review import decide
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.undo.apply import UndoRequest
from tests.support.hook_payloads import patch
from tests.support.person import PERSON
from tests.support.projects import write_files
from tests.support.scripted_agent import Agent, sh, tree_of

SECRET = "AKIA" + "Q7RZ2M4XK9PLW3TD"


def swap(path, old, new):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}


def patching(*lines):
    return "apply_patch", {"command": patch(*lines)}


def writing(path, content):
    escaped = "".join(f"\\{byte:03o}" for byte in content)
    return f"printf '{escaped}' > {shlex.quote(path)}"


def notebook(source):
    outputs = [{"output_type": "stream", "text": "a long output"}]
    return json.dumps({"cells": [{"cell_type": "code", "source": [source], "outputs": outputs}]})


LOOSE = *swap("a.txt", " a ", "b"), "echo b > a.txt"
ORDINARY = {
    "latin-1": ({"f": b"fa\xe7ade 1"}, swap("f", "1", "2"), writing("f", b"fa\xe7ade 2")),
    "utf-16": ({"f": "1".encode("utf-16")}, swap("f", "1", "2"), writing("f", b"\xff\xfe2\0")),
    "quotes": ({"f": "“a”"}, swap("f", '"a"', '"b"'), writing("f", "“b”".encode())),
    "indentation": ({"f": "\ta\n"}, swap("f", "    a", "    b"), writing("f", b"\tb\n")),
    "notebook": (
        {"n.ipynb": notebook("1")},
        ("NotebookEdit", {"notebook_path": "n.ipynb"}),
        writing("n.ipynb", notebook("2").encode()),
    ),
    **{
        name: ({name: "1"}, swap(name, "1", "2"), writing(name, b"2"))
        for name in ("U\u0308bung.md", "log-10:30.md", "src/aux.c")
    },
    "case": (
        {"button.tsx": "1\n"},
        patching("*** Update File: button.tsx", "*** Move to: Button.tsx", "-1", "+2"),
        "rm button.tsx; echo 2 > Button.tsx",
    ),
    "link": ({}, patching("*** Delete File: link"), "rm link"),
    "script": (
        {"src/a.txt": "a\n"},
        ("Bash", {"command": f"apply_patch <<E\n{patch('*** Update File: a.txt', '-a', '+b')}E"}),
        "echo b > src/a.txt",
    ),
}


@pytest.fixture
def app(person):
    with person.app():
        yield


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_edit_is_reviewed_as_it_was_written(name, shop, person, app):
    files, (tool, arguments), effect = ORDINARY[name]
    write_files(shop, files)
    sh(shop, "ln -s a.txt link")
    start = tree_of(shop)
    agent = Agent(shop, dialect="codex" if tool in ("apply_patch", "Bash") else "claude")
    agent.prompt()
    with agent.waiting(agent.use, tool, arguments, effect) as told:
        end = tree_of(shop)
        changed = {path for path in start | end if start.get(path) != end.get(path)}
        assert set(person.paths()) == changed != set()
        person.reject("Not so")
        assert "the edit was undone" in told()
        assert "Not so" in told()
    assert tree_of(shop) == start
    assert person.inbox() == []
    with agent.waiting(agent.use, tool, arguments, effect) as told:
        person.approve()
        assert told() == ""
    assert agent.stop() == ""
    assert tree_of(shop) == end
    assert person.inbox() == []
    person.undo_session()
    assert tree_of(shop) == start


def test_accents_that_a_tool_destroys_raise_a_signal(shop, agent, person, app):
    write_files(shop, {"f": b"fa\xe7ade 1"})
    effect = writing("f", "fa\ufffdade 2".encode())
    with agent.waiting(agent.use, *swap("f", "1", "2"), effect):
        assert "lost-characters" in person.signals()


def test_a_notebook_is_shown_as_cells_with_its_outputs_folded(shop, agent, person, app):
    files, call, effect = ORDINARY["notebook"]
    write_files(shop, files)
    with agent.waiting(agent.use, *call, effect):
        shown = person.files()[0].load().new
    assert [shown.text(0), shown.text(1)] == ["# %% [code]", "2"]
    assert shown.text(2).startswith("# 1 output, folded")


def test_with_no_app_it_is_put_back_and_waits_as_a_plan(shop, agent, person):
    told = agent.use(*LOOSE)
    assert "a.txt is as it was before" in told
    assert "review app is not open" in told
    assert (shop / "a.txt").read_text() == "a\n"
    assert person.entry().state == "pending"
    person.approve()
    assert (shop / "a.txt").read_text() == "b\n"
    assert "already written" in agent.use(*LOOSE)


def test_with_no_answer_it_is_put_back_and_a_repeat_keeps_waiting(shop, agent, person, app):
    with agent.waiting(agent.use, *LOOSE) as told:
        agent.request.until = 0
        assert "Repeat exactly the same edit" in told()
    assert (shop / "a.txt").read_text() == "a\n"
    with agent.waiting(agent.use, *LOOSE) as told:
        person.approve()
        assert told() == ""
    assert (shop / "a.txt").read_text() == "b\n"
    assert person.inbox() == []


@pytest.mark.parametrize("how", ["interrupted", "killed"])
def test_it_is_put_back_when_its_hook_ends(how, shop, agent, person, app):
    with agent.waiting(agent.use, *LOOSE) as told:
        getattr(agent.request, how).set()
        told()
    assert (shop / "a.txt").read_text() == "a\n"
    assert all(plan.work is None for plan in person.inbox())


def test_it_comes_up_for_review_if_its_after_event_never_came(shop, agent, person):
    agent.prompt()
    agent.begin(*LOOSE[:2])
    sh(shop, LOOSE[2])
    agent.stop()
    assert person.entry().state == "unreviewed"
    assert person.paths() == ["a.txt"]


def test_a_freeze_refuses_it_beforehand_and_ends_its_wait(shop, agent, person, app):
    with agent.waiting(agent.use, *LOOSE) as told:
        person.freeze("Checkout is down")
        assert "Checkout is down" in told()
    assert "Checkout is down" in agent.use(*swap("a.txt", " a ", "c"), "echo c > a.txt")
    assert (shop / "a.txt").read_text() == "a\n"


def test_one_that_fails_a_check_is_put_back_at_once(shop, agent, app):
    told = agent.use(*LOOSE[:2], f"echo {SECRET} > a.txt")
    assert "content.noSecrets" in told
    assert SECRET not in told
    assert (shop / "a.txt").read_text() == "a\n"


def test_one_that_switches_the_hook_off_is_put_back_at_once(shop, agent, app):
    path = ".vscode/settings.json"
    write_files(shop, {path: '{\r\n"chat.useHooks": true}'})
    start, content = tree_of(shop), '{\n"chat.useHooks": false}'
    call = "Write", {"file_path": path, "content": content}
    assert "no agent may edit" in agent.use(*call, writing(path, content.encode()))
    assert tree_of(shop) == start


@pytest.mark.parametrize("path", ["build/out.txt", "out.log"])
def test_a_file_that_git_ignores_is_held_and_put_back_too(path, shop, agent, person, app):
    write_files(shop, {path: "a\n"})
    agent.prompt()
    with agent.waiting(agent.use, *swap(path, " a ", "b"), f"echo b > {path}") as told:
        person.reject("No")
        told()
    assert (shop / path).read_text() == "a\n"


def test_a_tool_that_finds_no_match_leaves_nothing(agent, person):
    assert agent.use(*LOOSE[:2], "false") == ""
    assert person.writes() == []


def test_a_hand_edit_of_the_same_lines_is_not_put_back_with_it(shop, agent, person, app):
    with agent.waiting(agent.use, *LOOSE) as told:
        sh(shop, "echo mine > a.txt")
        person.reject("No")
        assert "could not be put back" in told()
    assert (shop / "a.txt").read_text() == "mine\n"


def test_an_approved_edit_that_loses_its_mode_diverges(shop, agent, person, app):
    start = tree_of(shop)
    effect = "rm run.sh; echo stop > run.sh"
    with agent.waiting(agent.use, *swap("run.sh", "go", "stop"), effect) as told:
        person.approve()
        assert "differs" in told()
    assert [plan.state for plan in person.inbox() if plan.work is None] == ["diverged"]
    (write,) = person.writes()
    person.undo(UndoRequest(write))
    assert tree_of(shop) == start


def test_a_tool_that_replaces_a_link_by_a_file_diverges(shop, agent, person, app):
    sh(shop, "ln -s a.txt CLAUDE.md")
    start = tree_of(shop)
    effect = "rm CLAUDE.md; echo b > CLAUDE.md"
    with agent.waiting(agent.use, *swap("CLAUDE.md", "a", "b"), effect) as told:
        plan = person.approve()
        assert "differs" in told()
    assert plan_state_of(person.store, plan.digest).state == "diverged"
    assert person.paths() == ["CLAUDE.md"]
    person.undo_session()
    assert tree_of(shop) == start
    assert person.inbox() == []


def test_a_write_that_differs_from_a_withdrawn_approval_is_recorded(shop, agent, person, app):
    with agent.waiting(agent.begin, *swap("a.txt", "a", "b")) as answer:
        plan = person.approve()
        call, _ = answer()
    decide.dismiss(person.store, plan_state_of(person.store, plan.digest), PERSON)
    sh(shop, "echo c > a.txt")
    assert "without the reviewer's approval" in agent.finish(call)
    person.take_back()
    assert (shop / "a.txt").read_text() == "a\n"


def test_a_parallel_shell_call_does_not_take_the_edit_out_of_its_hold(shop, agent, person):
    agent.prompt()
    call, _ = agent.begin(*LOOSE[:2])
    sh(shop, LOOSE[2])
    agent.shell("echo c > c.txt")
    assert "was undone" in agent.finish(call)
    assert (shop / "a.txt").read_text() == "a\n"
    assert [plan.paths for plan in person.inbox() if plan.work] == [["c.txt"]]


def test_two_parallel_edits_of_one_file_are_both_put_back(shop, agent):
    start = tree_of(shop)
    agent.prompt()
    calls = [agent.begin(*swap("long.txt", f" line {n} ", "x"))[0] for n in (1, 20)]
    sh(shop, "sed -i 's/^line 1$/x/' long.txt")
    assert "was undone" in agent.finish(calls[0])
    sh(shop, "sed -i 's/^line 20$/x/' long.txt")
    assert "was undone" in agent.finish(calls[1])
    assert tree_of(shop) == start


def test_what_an_edit_writes_beside_its_file_comes_up_for_review(shop, agent, person):
    agent.prompt()
    agent.use(*LOOSE[:2], "echo b > a.txt; cp a.txt a.txt.bak")
    agent.stop()
    assert [plan.paths for plan in person.inbox() if plan.work] == [["a.txt.bak"]]
