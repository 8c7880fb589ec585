"""Whatever a git work tree can hold is written, shown and taken back."""

import os
import sys

import pytest

from axiom_tui.model import clock
from axiom_tui.model.errors import AxiomError, Code
from tests.support.cli import apply, roll_back, states, undo
from tests.support.projects import applied, sealed, write_files
from tests.support.writes import Link, contents, damage, lay_out, write_changes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links and any byte in names")

ODD_NAMES = ["con.txt", "a:b", "back\\slash", "new\nline", " space. ", os.fsdecode(b"caf\xe9")]
CASES = {
    "new link": ({}, {"l": Link("/etc/hostname")}, "new link"),
    "deleted link": ({"l": Link("nowhere")}, {}, "deleted link"),
    "another target": ({"l": Link("a")}, {"l": Link("b")}, "link"),
    "file to link": ({"f": b"a"}, {"f": Link("a")}, "file → link"),
    "link to file": ({"f": Link("a")}, {"f": b"a"}, "link → file"),
    "file to folder": ({"f": b"one\n"}, {"f/g": b"two\n"}, "f/g"),
    "folder to file": ({"f/g/h": b"one\n", "f/i": b"2\n"}, {"f": b"three\n"}, "f/g/h"),
    "link to folder": ({"f": Link(".")}, {"f/g": b"two\n"}, "deleted link"),
    "case only": ({"button.tsx": b"b\n"}, {"Button.tsx": b"b\n"}, "button.tsx → Button.tsx"),
    "odd names": ({}, {name: name.encode(errors="replace") for name in ODD_NAMES}, "con.txt"),
}


@pytest.mark.parametrize(("old", "new", "shown"), CASES.values(), ids=CASES)
def test_it_is_written_shown_undone_and_redone(cli, root, old, new, shown):
    lay_out(root, old)
    digest = write_changes(root, dict.fromkeys(old) | new)
    assert contents(root) == new
    assert shown in cli(root, "show", digest).out
    assert states(cli, root) == {"reshape": "applied"}
    assert roll_back(cli, root, digest).code == 0
    assert contents(root) == old
    undo(cli, root, digest, "--redo")
    assert contents(root) == new
    for form in ("markdown", "jsonl"):
        assert "reshape" in cli(root, "log", "--format", form).out
    assert damage(root) == []


def test_a_link_is_never_followed(root, tmp_path):
    write_files(tmp_path, {"outside/f": "theirs"})
    lay_out(root, {"l": Link("../outside/f"), "d": Link("../outside")})
    write_changes(root, {"l": b"ours"})
    with pytest.raises(AxiomError) as raised:
        write_changes(root, {"d/f": b"ours"})
    assert raised.value.code == Code.SYMLINK_IN_PATH
    assert contents(tmp_path / "outside") == {"f": b"theirs"}


def test_a_range_goes_back_across_a_file_turned_folder(cli, root):
    write_files(root, {"util": "old\n"})
    first = applied(root, "drop", {"util": None}).manifest_digest
    applied(root, "package", {"util/a.py": "a\n", "util/deep/b.py": "b\n"})
    undo(cli, root, first, "--and-later")
    assert contents(root) == {"util": b"old\n"}
    assert set(states(cli, root).values()) == {"applied", "rolled-back"}


def test_a_range_goes_back_over_more_files_than_a_plan_holds(cli, root):
    digests = [
        applied(root, name, {f"{name}/{n}": "x" for n in range(1001)}).manifest_digest
        for name in ("one", "two")
    ]
    assert len(undo(cli, root, digests[0], "--and-later")["files"]) == 2002
    assert contents(root) == {}


def test_a_folder_in_the_way_of_an_undo_is_an_edit(cli, root):
    write_files(root, {"util": "old\n"})
    digest = applied(root, "drop", {"util": None}).manifest_digest
    write_files(root, {"util/mine.py": "mine\n"})
    assert roll_back(cli, root, digest).refusal == (1, Code.PREIMAGE_CHANGED)
    assert cli(root, "rollback", digest, "--merge", "--dry-run", "--json").code == 1
    rescued = undo(cli, root, digest, "--force")["rescued"]
    assert contents(root) == {"util": b"old\n"}
    assert (root / rescued["util/mine.py"]).read_text() == "mine\n"


def test_a_forced_undo_marks_the_changes_that_it_overwrites(cli, root):
    digests = [applied(root, f"step-{n}", {"f": f"{n}\n"}).manifest_digest for n in range(6)]
    done = undo(cli, root, digests[0], "--force")
    assert "also overwrites" in done["warnings"][0]
    later = {f"step-{n}": "overwritten" for n in range(1, 6)}
    assert states(cli, root) == {"step-0": "rolled-back", "undo-step-0": "applied"} | later
    assert cli(root, "log", "--format", "markdown").out.count("since overwritten") == 5
    undo(cli, root, done["confirmDigest"])
    assert contents(root) == {"f": b"5\n"}
    assert {states(cli, root)[f"step-{n}"] for n in range(6)} == {"applied"}


def test_a_change_that_a_forced_undo_brings_back_reads_as_applied(cli, root):
    lines = "".join(f"{n}\n" for n in range(9))
    write_files(root, {"f": lines})
    a = applied(root, "a", {"f": f"A\n{lines}"}).manifest_digest
    b = applied(root, "b", {"f": f"A\n{lines}B\n"}).manifest_digest
    undo(cli, root, a, "--merge")
    assert any("brings back" in each for each in undo(cli, root, b, "--force")["warnings"])
    assert (root / "f").read_text() == f"A\n{lines}"
    assert [states(cli, root)[name] for name in "ab"] == ["applied", "rolled-back"]


def test_what_is_left_of_an_overwritten_change_can_be_taken_back(cli, root):
    a = applied(root, "a", {"f": "a\n"}).manifest_digest
    b = applied(root, "b", {"f": "b\n", "g": "b\n"}).manifest_digest
    undo(cli, root, a, "--force")
    undo(cli, root, b)
    assert contents(root) == {}


@pytest.mark.parametrize(("first", "second"), [("a", "a/x"), ("a/x", "a")])
def test_a_file_that_a_forced_undo_clears_away_is_overwritten(cli, root, first, second):
    write_files(root, {first: "first\n"})
    deletion = applied(root, "delete", {first: None}).manifest_digest
    if (root / second).is_dir():
        (root / second).rmdir()
    applied(root, "create", {second: "second\n"})

    forced = undo(cli, root, deletion, "--force")
    assert contents(root) == {first: b"first\n"}
    assert "also overwrites what #2" in " ".join(forced["warnings"])
    assert states(cli, root)["create"] == "overwritten"

    undo(cli, root, forced["confirmDigest"])
    assert contents(root) == {second: b"second\n"}
    assert states(cli, root)["create"] == "applied"


def test_two_applies_in_one_millisecond_keep_their_decisions(cli, root, monkeypatch):
    digests = [sealed(root, name, {name: "x"}).manifest_digest for name in ("a", "b")]
    moment = clock.now()
    monkeypatch.setattr(clock, "now", lambda: moment)
    for digest, reason in zip(digests, "12", strict=True):
        assert apply(cli, root, digest, "-m", reason).code == 0
    entries = cli(root, "log", "--json").json["entries"]
    assert [(each["name"], each["decision"]["reason"]) for each in entries] == [
        ("b", "2"),
        ("a", "1"),
    ]


def test_another_show_does_not_rebind_an_approval(cli, root):
    write_files(root, {"run.sh": "old\n"})
    digest = sealed(root, "edit", {"run.sh": "new\n"}).manifest_digest
    cli(root, "show", digest)
    (root / "run.sh").chmod(0o755)
    cli(root, "show", digest)
    assert apply(cli, root, digest).refusal == (1, Code.PREIMAGE_CHANGED)
    assert "0755 → 0644" in cli(root, "show", digest).out
    assert apply(cli, root, digest).code == 0
