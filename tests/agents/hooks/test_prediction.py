"""The plan holds the bytes that the agent's tool will write."""

import json

import pytest

from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.hooks.predict.draft import draft_from, steps_of
from axiom_tui.agents.hooks.predict.targets import Targets
from axiom_tui.engine.compile.draft import compile_draft
from axiom_tui.model.errors import AxiomError
from tests.support.hook_payloads import creation, patch, payload
from tests.support.projects import write_files


def edits_of(root, agent, tool, arguments):
    return DIALECTS[agent].edits(
        HookEvent(json.dumps(payload(agent, root, tool, arguments)).encode())
    )


def draft(root, *call):
    targets = Targets(root, root)
    return draft_from(steps_of(edits_of(root, *call), targets), targets, root)


def predicted(root, *call):
    return {path: file and file.content.decode() for path, file in draft(root, *call).files.items()}


def swap(old, new, **more):
    return {"file_path": "f", "old_string": old, "new_string": new} | more


def update(*lines):
    return "codex", "apply_patch", {"command": patch("*** Update File: f", *lines)}


def case(name, *values):
    return pytest.param(*values, id=name)


EDIT, REPLACE = ("claude", "Edit"), ("gemini", "replace")
WHOLE = {"file_path": "f", "content": "b\n"}
IN_ORDER = {"file_path": "f", "edits": [swap("a", "b"), swap("b", "c")]}
COPILOT = {"command": "str_replace", "path": "f", "old_str": "a", "new_str": "b"}
VSCODE = {"filePath": "f", "oldString": "a", "newString": "b"}
BARE_PATCH = patch("*** Update File: f", "-a", "+b")
SCRIPT = f"make; apply_patch <<E\n{BARE_PATCH}E"


@pytest.mark.parametrize(
    ("before", "call", "after"),
    [
        case("all", "a a\n", (*EDIT, swap("a", "$&\\1", replace_all=True)), "$&\\1 $&\\1\n"),
        case("crlf", "a\r\nb\r\n", (*EDIT, swap("a\nb", "a\nx\nb")), "a\r\nx\r\nb\r\n"),
        case("bom", "\ufeffa\n", (*EDIT, swap("a", "b")), "\ufeffb\n"),
        case("new file", None, (*EDIT, swap("", "a")), "a"),
        case("in order", "a\n", ("claude", "MultiEdit", IN_ORDER), "c\n"),
        case("whole", "\ufeffa\n", ("claude", "Write", WHOLE), "b\n"),
        case("multiple", "a a", (*REPLACE, swap("a", "b", allow_multiple=True)), "b b"),
        case("counted", "a a", (*REPLACE, swap("a", "b", expected_replacements=2)), "b b"),
        case("copilot", "a\n", ("copilot", "str_replace_editor", COPILOT), "b\n"),
        case("copilot patch", "a\n", ("copilot", "apply_patch", BARE_PATCH), "b\n"),
        case("vscode", "a\n", ("vscode", "replace_string_in_file", VSCODE), "b\n"),
        case(
            "vscode list",
            "a\n",
            ("vscode", "multi_replace_string_in_file", {"replacements": [VSCODE]}),
            "b\n",
        ),
        case("vscode patch", "a\n", ("vscode", "apply_patch", {"input": BARE_PATCH}), "b\n"),
        case("first match", "a\na\n", update("-a", "+b"), "b\na\n"),
        case("heading", "a\nh\na\n", update("@@ h", "-a", "+b"), "a\nh\nb\n"),
        case("onwards", "a\na\n", update("-a", "+b", "@@", "-a", "+c"), "b\nc\n"),
        case("at the end", "a\na\n", update("-a", "+b", "*** End of File"), "a\nb\n"),
        case("exact first", " a\na\n", update("-a", "+b"), " a\nb\n"),
        case("bare blank", "a\n\nb\n", update(" a", "", "-b", "+c"), "a\n\nc\n"),
        case("open last line", "a\nb", update("-a", "+c"), "c\nb\n"),
        case("emptied", "a\n", update("-a"), ""),
        case("twice", "a\n", update("-a", "+b", "*** Update File: f", "-b", "+c"), "c\n"),
        case(
            "header as context",
            "*** Delete File: f\na\n",
            update(" *** Delete File: f", "-a"),
            "*** Delete File: f\n",
        ),
    ],
)
def test_what_the_file_will_hold(before, call, after, root):
    write_files(root, {} if before is None else {"f": before})
    assert predicted(root, *call) == {"f": after}


@pytest.mark.parametrize(
    ("before", "call"),
    [
        case("no match", "a", (*EDIT, swap("b", "c"))),
        case("two matches", "a a", (*EDIT, swap("a", "b"))),
        case("no file", None, (*EDIT, swap("a", "b"))),
        case("not new", "a", (*EDIT, swap("", "b"))),
        case("latin-1", b"a\xe9", (*EDIT, swap("a", "b"))),
        case("surrogate", "a", (*EDIT, swap("a", "\ud800"))),
        case("mixed endings", "a\r\nb\n", (*EDIT, swap("b", "c"))),
        case("lf over crlf", "a\r\n", ("claude", "Write", WHOLE)),
        case("emptied line", "a\nb\nc\n", (*EDIT, swap("b", ""))),
        case("new ending", "a", (*REPLACE, swap("a", "b\n"))),
        case("notebook", "{}", ("claude", "NotebookEdit", {"notebook_path": "f"})),
        case("by a model", "a", ("vscode", "insert_edit_into_file", VSCODE)),
        case("no hunk", "a", update()),
        case("loose context", "  a \nb\n", update(" a", "-b", "+c")),
        case("only additions", "h\nz\n", update("@@ h", "+a")),
        case("backwards", "a\nb\n", update("-b", "@@", "-a")),
        case("onto itself", "a", update("*** Move to: ./f", "-a")),
        case("moved out", "a", update("*** Move to: ../f", "-a")),
        case("in a script", "a\n", ("codex", "Bash", {"command": SCRIPT})),
    ],
)
def test_what_tools_do_differently_is_not_predicted(before, call, root):
    write_files(root, {} if before is None else {"f": before})
    assert draft(root, *call) is None


def test_a_move_onto_a_protected_file_is_refused(root):
    with pytest.raises(AxiomError, match="no agent may"):
        draft(root, *update("*** Move to: .codex/hooks.json", "-a"))


def test_the_same_edit_has_the_same_digest_in_every_dialect(root):
    drafts = [draft(root, agent, *creation(agent, root, "src/a.py", "x")) for agent in DIALECTS]
    assert len({compile_draft(each).bundle.manifest_digest for each in drafts}) == 1
    assert drafts[0].plan.name == "create-a-py"
    assert drafts[0].plan.intent == "Create src/a.py."


def test_tools_that_only_look_are_no_edits(root):
    assert edits_of(root, "codex", "Bash", {"command": "grep '*** Begin Patch' apply_patch"}) == []
    assert edits_of(root, "copilot", "str_replace_editor", {"command": "view", "path": "f"}) == []
