"""The library, as a harness uses it."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_tui import Delete, Gate, GateError, Replace, Write
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.state.inbox import every_plan
from axiom_tui.store import layout
from tests.support import person
from tests.support.cli import apply
from tests.support.projects import CHECKOUT, files_of, write_files
from tests.support.reviewer import reviewing
from tests.support.writes import damage, opened

SECRET = "AKIA" + "Q7" * 8


def block(search, replace):
    return f"<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"


def plans(root):
    with opened(root) as store:
        return [(plan.name, plan.state) for plan in every_plan(store)]


@pytest.fixture
def gate(root):
    with Gate(root) as opened_gate:
        yield opened_gate


def test_edits_of_every_kind_land_and_modes_are_kept(root, gate):
    write_files(root, {"run.sh": "one\ntwo\n", "key": "old", "gone": "x"})
    (root / "run.sh").chmod(0o755)
    (root / "key").chmod(0o600)
    edits = [
        Replace("run.sh", block("two", "2")),
        Replace("run.sh", block("one", "1")),
        Write("key", b"\xff\x00"),
        Write("new/tool", "é\n", executable=True),
        Delete("gone"),
    ]

    outcome = gate.edit(7, "Tidy up.", edits)

    assert files_of(root) == {
        "key": (b"\xff\x00", 0o600),
        "new/tool": ("é\n".encode(), 0o755),
        "run.sh": (b"1\n2\n", 0o755),
    }
    wire = outcome.to_wire()
    assert wire["status"] == "applied"
    assert (root / layout.document(layout.APPLIED, wire["manifestDigest"])).exists()
    ops = {file["path"]: file["op"] for file in wire["files"]}
    assert ops == {
        "gone": "delete",
        "key": "overwrite",
        "new/tool": "create",
        "run.sh": "overwrite",
    }
    assert damage(root) == []


@pytest.mark.parametrize(
    ("task_id", "name"),
    [
        ("django__django-11099", "swe-django-django-11099"),
        ("Café #12 ", "swe-cafe-12"),
        ("x" * 59 + "/y", "swe-" + "x" * 59),
        ("任务", "swe"),
    ],
)
def test_the_name_is_valid_kebab_case(gate, task_id, name):
    assert gate.plan(task_id, "", [Write("a", "1")]).plan.name == name


async def test_the_intent_shows_in_the_journal_and_the_log(root, gate):
    gate.edit("t1", "Stop the [b] leak.", [Write("a", "1")])

    command = [sys.executable, "-m", "axiom_tui", "log", "--root", str(root)]
    assert "Stop the [b] leak." in subprocess.check_output(command, text=True)
    logged = json.loads(subprocess.check_output([*command, "--json"]))["entries"][0]
    assert logged["intent"] == "Stop the [b] leak."
    assert logged["decision"]["via"] == "auto"
    async with reviewing(root) as reviewer:
        assert "Stop the [b] leak." in reviewer.pane("journal")


def test_blocks_keep_a_bom_and_crlf(root, gate):
    write_files(root, {"a.cs": b"\xef\xbb\xbfone\r\ntwo\r\n"})
    gate.edit(1, "", [Replace("a.cs", block("one", "1\nmore").replace("\n", "\r\n"))])
    assert (root / "a.cs").read_bytes() == b"\xef\xbb\xbf1\r\nmore\r\ntwo\r\n"


@pytest.mark.parametrize(("files", "size"), [(1, 300_000), (30, 200_000)])
def test_large_content_goes_through_the_cas(root, gate, files, size):
    contents = {f"f{number}": f"{number}\n".ljust(size, ".") for number in range(files)}
    outcome = gate.edit(1, "", [Write(*pair) for pair in contents.items()])

    assert {path: (root / path).read_text() for path in contents} == contents
    assert (root / layout.cas(outcome.files[0].digest.sha256)).exists()


@pytest.mark.parametrize(
    ("edit", "advice"),
    [
        (Write("poetry.lock", "new"), "package manager"),
        (Write("settings.py", f"\nKEY = '{SECRET}'\n"), "Line 2 of settings.py"),
        (Write(".git/hooks/pre-commit", "x"), ".git/hooks/pre-commit"),
        (Replace("absent", block("a", "b")), "absent does not exist"),
        (Delete("absent"), "absent does not exist"),
        (Replace("poetry.lock", block("old\n=======", "new")), "two `=======` lines"),
        (Replace("poetry.lock", block(SECRET, "x")), "poetry.lock"),
    ],
)
def test_what_the_model_caused_is_feedback(root, gate, edit, advice):
    write_files(root, {"poetry.lock": "old\n"})
    before = files_of(root, skip=[".axiom"])

    outcome = gate.edit(1, "", [Write("fine.txt", "1"), edit])

    assert outcome.status == "rejected"
    assert outcome.files == []
    assert advice in outcome.edit_error
    assert SECRET not in outcome.edit_error
    assert files_of(root, skip=[".axiom"]) == before
    assert plans(root) == []


def test_apply_raises_a_rejection_with_its_findings(gate):
    with pytest.raises(GateError) as raised:
        gate.apply(gate.plan(1, "", [Write("a", SECRET)]))
    assert raised.value.stage == "check"
    assert raised.value.code == "ERR_CHECKS_FAILED"
    assert [each.id for each in raised.value.findings] == ["content.noSecrets.awsKey"]
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("edits", "stage", "code"),
    [
        ([Write("../outside", "1")], "compile", "ERR_PATH_SEGMENT"),
        ([], "compile", "ERR_INVALID_PLAN"),
        ([Write("a", "1"), Write("A", "2")], "apply", "ERR_PATH_CASE_COLLISION"),
    ],
)
def test_other_failures_propagate_with_their_stage(root, gate, edits, stage, code):
    with pytest.raises(GateError) as raised:
        gate.edit(1, "", edits)
    assert raised.value.stage == stage
    assert raised.value.code == code
    assert raised.value.edit_error is None
    assert files_of(root.parent, skip=["project/.axiom"]) == {}


def test_a_check_that_cannot_run_propagates(root, gate):
    check = {"id": "cel", "predicate": "expr.cel", "params": {"expression": "1 <"}}
    write_files(root, {layout.CONFIG: json.dumps({"checks": {"checks": [check]}})})
    with pytest.raises(GateError) as raised:
        gate.edit(1, "", [Write("a", "1")])
    assert raised.value.stage == "check"
    assert raised.value.edit_error is None
    assert files_of(root) == {}


def test_an_edit_made_after_planning_is_not_lost(root, gate):
    write_files(root, {"a": "one\n"})
    draft = gate.plan(1, "", [Replace("a", block("one", "two"))])
    write_files(root, {"a": "one\nby hand\n"})
    with pytest.raises(GateError, match=r"apply: .* \(ERR_PREIMAGE_CHANGED"):
        gate.apply(draft)
    assert (root / "a").read_text() == "one\nby hand\n"


def test_a_digest_that_recurs_is_applied_again(root, gate):
    write_files(root, {"flag": "off"})
    outcomes = [gate.edit(1, "", [Write("flag", value)]) for value in ("on", "off", "on")]
    assert outcomes[0].manifest_digest == outcomes[2].manifest_digest
    assert (root / "flag").read_text() == "on"
    with opened(root) as store:
        assert [entry.event for entry in whole_history(store)] == ["applied"] * 3


@pytest.mark.parametrize("review", [False, True])
def test_turned_off_it_writes_plainly(root, gate, monkeypatch, review):
    monkeypatch.setenv("AXIOM_APPLY", "0")
    write_files(root, {"a.lock": "old", "gone": "x"})
    (root / "a.lock").chmod(0o600)
    edits = [Write("a.lock", "new"), Write("d/big", "." * 300_000), Delete("gone")]

    outcome = gate.edit(1, "", edits, review=review)

    assert outcome.manifest_digest is None
    assert outcome.status == "applied"
    assert len(outcome.files) == 3
    assert files_of(root, skip=()) == {"a.lock": (b"new", 0o600), "d/big": (b"." * 300_000, 0o644)}
    assert not (root / ".axiom").exists()


async def test_a_person_decides_what_is_left_for_them(root, gate):
    with ThreadPoolExecutor() as harness:
        async with reviewing(root) as reviewer:
            first = harness.submit(gate.edit, 1, "Try.", [Write("a", "1")], review=True, timeout=20)
            await reviewer.sees("Try.")
            await reviewer.press("x")
            await reviewer.type("use 2")
            await reviewer.press("enter")
            assert first.result().status == "rejected"
            assert first.result().edit_error.endswith("use 2")

            assert gate.edit(1, "Try.", [Write("a", "1")]).edit_error.endswith("use 2")

            waiting = gate.edit(1, "Again.", [Write("a", "2")], review=True, timeout=0)
            assert waiting.status == "pending"
            assert files_of(root) == {}
            second = harness.submit(gate.wait, waiting.manifest_digest, 20)
            await reviewer.sees("Again.")
            await reviewer.press("a")
            await reviewer.confirm(waiting.manifest_digest)
    assert [file.path for file in second.result().files] == ["a"]
    assert (root / "a").read_text() == "2"


def test_the_library_loads_no_ui(root):
    program = (
        "import sys; from axiom_tui import Gate, Write\n"
        "Gate(sys.argv[1]).edit(1, '', [Write('a', '1')])\n"
        "print([name for name in sys.modules if name.startswith(('textual', 'axiom_tui.ui'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, root], text=True) == "[]\n"
    assert (root / "a").read_text() == "1"


def test_the_example_in_the_docs_runs(root):
    page = (CHECKOUT / "docs/reference/library.md").read_text()
    example = page.split("```python")[1].split("```")[0]
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=root, text=True)
    assert printed.startswith("applied sha256:")
    assert (root / "tax.py").read_text() == "RATE = 0.19\n"
    assert plans(root) == [("work of harness", "unreviewed"), ("swe-shop-tax-19", "applied")]


def test_the_next_outcome_tells_once_that_work_was_taken_back(gate, root):
    first = gate.edit(1, "", [Write("a", "1")])
    person.rolls_back(root, first.manifest_digest)
    assert "took back your changes to a" in gate.edit(2, "", [Write("b", "2")]).briefing
    assert gate.edit(3, "", [Write("c", "3")]).briefing == ""


@pytest.mark.parametrize(
    "path", [".claude/settings.json", "opencode.jsonc", ".opencode/plugins/other.js"]
)
def test_a_change_to_an_agents_settings_needs_a_person(cli, root, gate, path):
    edits = [Write(path, "{}")]
    outcome = gate.edit(1, "Loosen the rules", edits)
    assert outcome.status == "pending"
    with pytest.raises(GateError, match="Only a person"):
        gate.apply(gate.plan(1, "Loosen the rules", edits))
    assert files_of(root) == {}
    assert apply(cli, root, outcome.manifest_digest).code == 0
    assert gate.wait(outcome.manifest_digest, 0).status == "applied"
