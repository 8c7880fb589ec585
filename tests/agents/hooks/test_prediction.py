"""The plan holds the bytes that the agent's tool will write."""

import json

import pytest

from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.payload import HookEvent, MalformedEventError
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
    return draft_from(steps_of(edits_of(root, *call), Targets(root, root)), root)


def predicted(root, *call):
    return {path: file and file.content.decode() for path, file in draft(root, *call).files.items()}


def swap(old, new, **more):
    return {"file_path": "f", "old_string": old, "new_string": new} | more


def update(*lines):
    return "codex", "apply_patch", {"command": patch("*** Update File: f", *lines)}


def case(name, before, call, outcome):
    return pytest.param(before, call, outcome, id=name)


EDIT, REPLACE = ("claude", "Edit"), ("gemini", "replace")
WHOLE = {"file_path": "f", "content": "b\n"}
IN_ORDER = {"file_path": "f", "edits": [swap("a", "b"), swap("b", "c")]}
COPILOT = {"command": "str_replace", "path": "f", "old_str": "a", "new_str": "b"}
VSCODE = {"filePath": "f", "oldString": "a", "newString": "b"}
BARE_PATCH = patch("*** Update File: f", "-a", "+b")


@pytest.mark.parametrize(
    ("before", "call", "after"),
    [
        case("all", "a a\n", (*EDIT, swap("a", "$&\\1", replace_all=True)), "$&\\1 $&\\1\n"),
        case("crlf", "a\r\nb\r\n", (*EDIT, swap("a\nb", "a\nx\nb")), "a\r\nx\r\nb\r\n"),
        case("mostly lf", "a\r\nb\nc\n", (*EDIT, swap("c", "d")), "a\nb\nd\n"),
        case("bom", "\ufeffa\n", (*EDIT, swap("a", "b")), "\ufeffb\n"),
        case("line goes", "a\nb\nc\n", (*EDIT, swap("b", "")), "a\nc\n"),
        case("new file", None, (*EDIT, swap("", "a")), "a"),
        case("in order", "a\n", ("claude", "MultiEdit", IN_ORDER), "c\n"),
        case("as given", "\ufeffa\r\n", ("claude", "Write", WHOLE), "b\n"),
        case("gemini write", "a\r\n", ("gemini", "write_file", WHOLE), "b\r\n"),
        case("any crlf", "a\r\nb\nc\n", (*REPLACE, swap("c", "d")), "a\r\nb\r\nd\r\n"),
        case("line stays", "a\nb\nc\n", (*REPLACE, swap("b", "")), "a\n\nc\n"),
        case("ending stays", "a", (*REPLACE, swap("a", "b\n")), "b"),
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
        case("loose context", "  a \nb\n", update(" a", "-b", "+c"), "  a \nc\n"),
        case("typography", "a \u2013 \u201cb\u201d\n", update('-a - "b"', "+c"), "c\n"),
        case("only additions", "h\nz\n", update("@@ h", "+a"), "h\nz\na\n"),
        case("bare blank", "a\n\nb\n", update(" a", "", "-b", "+c"), "a\n\nc\n"),
        case("blank past the end", "a\n", update("-a", "+b", ""), "b\n"),
        case("open last line", "a\nb", update("-a", "+c"), "c\nb\n"),
        case("patch crlf", "a\r\nb\n", update("-a", "+c", " b"), "c\r\nb\n"),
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
    ("before", "call", "cause"),
    [
        case("no match", "a", (*EDIT, swap("b", "c")), "is not in f"),
        case("two matches", "a a", (*EDIT, swap("a", "b")), "occurs 2 times"),
        case("no file", None, (*EDIT, swap("a", "b")), "does not exist"),
        case("not new", "a", (*EDIT, swap("", "b")), "cannot be empty"),
        case("latin-1", b"a\xe9", (*EDIT, swap("a", "b")), "not UTF-8"),
        case("surrogate", "a", (*EDIT, swap("a", "\ud800")), "lone surrogate"),
        case("notebook", "{}", ("claude", "NotebookEdit", {"notebook_path": "f"}), "axiom_write"),
        case("by a model", "a", ("vscode", "insert_edit_into_file", VSCODE), "axiom_write"),
        case("no envelope", "a", ("codex", "apply_patch", {"command": "-a"}), "first line"),
        case("no file named", "a", ("codex", "apply_patch", {"command": patch()}), "no file"),
        case("no hunk", "a", update(), "line 2 is followed by no hunk"),
        case("stray line", "a", update("-a", "b"), "line 4 must start"),
        case("no heading", "a", update("@@ h", "-a"), "`@@` line of hunk 1"),
        case("backwards", "a\nb\n", update("-b", "@@", "-a"), "text of hunk 2"),
        case("onto itself", "a", update("*** Move to: ./f", "-a"), "onto itself"),
        case("moved out", "a", update("*** Move to: ../f", "-a"), "outside the project"),
        case("moved in", "a", update("*** Move to: .codex/hooks.json", "-a"), "no agent may"),
    ],
)
def test_what_cannot_be_predicted_is_refused(before, call, cause, root):
    write_files(root, {} if before is None else {"f": before})
    with pytest.raises(AxiomError, match=cause):
        draft(root, *call)


def test_the_same_edit_has_the_same_digest_in_every_dialect(root):
    drafts = [draft(root, agent, *creation(agent, root, "src/a.py", "x")) for agent in DIALECTS]
    assert len({compile_draft(each).bundle.manifest_digest for each in drafts}) == 1
    assert drafts[0].plan.name == "create-a-py"
    assert drafts[0].plan.intent == "Create src/a.py."


@pytest.mark.parametrize(("prefix", "path"), [("", "f"), ("cd 'my src' && ", "my src/f")])
def test_a_patch_sent_through_codexs_shell(prefix, path, root):
    script = f"{prefix}apply_patch <<'EOF'\n{patch('*** Add File: f', '+$a')}EOF\n"
    assert predicted(root, "codex", "Bash", {"command": script}) == {path: "$a\n"}


@pytest.mark.parametrize("script", ["make; apply_patch <<E\n{}E", "apply_patch <<E\n{}E\nmake"])
def test_a_patch_inside_a_longer_script_is_refused(script, root):
    with pytest.raises(MalformedEventError, match="by itself"):
        edits_of(root, "codex", "Bash", {"command": script.format(BARE_PATCH)})


def test_tools_that_only_look_are_no_edits(root):
    assert edits_of(root, "codex", "Bash", {"command": "grep '*** Begin Patch' apply_patch"}) == []
    assert edits_of(root, "copilot", "str_replace_editor", {"command": "view", "path": "f"}) == []
