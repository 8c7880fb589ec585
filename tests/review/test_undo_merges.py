"""An undo among later edits: whose they are, parts of a change, and the way through a conflict."""

import random
import shutil

import pytest

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Rows
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.lines import Lines
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.history.blame import author_of_todays
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.log import by_turn, whole_history
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo.apply import UndoRequest, carry_out
from axiom_tui.review.undo.part import Part, PickedLines
from axiom_tui.review.undo.preview import preview_undo, undo_status_of
from tests.support.person import PERSON
from tests.support.projects import applied, write_files
from tests.support.scripted_agent import Agent, Person, sh, tree_of
from tests.support.writes import make_repository


class Journal:
    """Takes changes back as the app does. A file's lines are given as one string of words."""

    def __init__(self, project):
        self.root, self.store = project.root, project.store

    def write(self, words, path="a.txt"):
        write_files(self.root, {path: text(words)})

    def apply(self, name, words, **fields):
        applied(self.root, name, {"a.txt": text(words)}, **fields)

    def words(self, path="a.txt"):
        return " ".join((self.root / path).read_text().split())

    def entry(self, number):
        return self.store.operations.numbered(number) if isinstance(number, int) else number

    def newest(self):
        return self.store.operations.writes_since(0)[0].seq

    def fates(self, *numbers):
        return [self.entry(number).fate for number in numbers]

    def request(self, number, lines=None, **fields):
        entry = self.entry(number)
        part = lines and self._part(entry, lines.split())
        return UndoRequest(entry, "merge", part=part)._replace(**fields)

    def shown(self, number, **fields):
        return preview_undo(self.store, self.request(number, **fields))

    def resolved(self, request, sides):
        while (undo := preview_undo(self.store, request)) and undo.conflicts:
            for conflict, file in undo.conflicts:
                for hunk in file.hunks:
                    hunk.chosen = sides[:1] if file.is_whole else sides
                resolution = conflict.resolved(file.content(), file.side)
                request = request._replace(resolutions=(*request.resolutions, resolution))
        return request, undo

    def undo(self, number, *sides, **fields):
        """Without `sides` there must be no conflict. Gives the undo's own number."""
        request = self.request(number, **fields)
        assert sides or not preview_undo(self.store, request).conflicts
        self.confirm(*self.resolved(request, sides))
        assert verify(self.store).damage == []
        return self.newest()

    def confirm(self, request, undo):
        carry_out(self.store, request, undo.preview.digest, WriteContext(PERSON), undo.changes)

    def _part(self, entry, words):
        file = details_of(self.store, entry).preview.files[0]
        diff = FileDiff(*file.contents())
        rows = [
            row
            for row in Rows(diff, 0, split=False)
            if row.kind == "change"
            and (diff.new.text(row.new) if row.old is None else diff.old.text(row.old)) in words
        ]
        lines = Lines.of_rows(file.path, file.renamed_from or file.path, rows)
        return Part((file.path,), PickedLines(lines, *file.contents()))


def text(words):
    return "".join(f"{word}\n" for word in words.split())


@pytest.fixture
def journal(root):
    with Project(root) as project:
        project.store.database.require_on_disk()
        yield Journal(project)


@pytest.fixture
def agent(root):
    make_repository(root)
    return Agent(root)


def test_each_later_edit_and_each_neighbour_has_its_author(agent, journal):
    journal.write("a b c d e")
    journal.apply("bad", "a b BAD d e")
    journal.apply("tidy", "a B BAD d e", agent="codex")
    journal.apply("mistake", "X B BAD d e")
    journal.undo(3)
    agent.turn("sed -i s/e/E/ a.txt")
    journal.write("a B BAD mine E")

    undo = journal.shown(1)

    authors = ["#2 tidy (codex)", "#5 $ sed -i s/e/E/ a.txt (claude)", "you"]
    assert [file.remark for file in undo.preview.files[1:]] == [
        f"stays: edited since by {author}" for author in authors
    ]
    assert undo.remarks == (
        "a.txt:2 is right beside the undo, and was changed by #2 tidy (codex).",
        "a.txt:4 is right beside the undo, and was changed by you.",
    )
    assert ", ".join(authors) in undo_status_of(journal.store, journal.entry(1)).sentence
    assert ", ".join(authors) in journal.shown(1, strategy="force").wipes


@pytest.mark.parametrize(
    ("sides", "words", "fates"),
    [
        (["ours"], "a worse c d", ["undone", ""]),
        (["theirs"], "a b c d", ["undone", "overwritten"]),
        (["ours", "theirs"], "a worse b c d", ["undone", ""]),
    ],
)
def test_the_journal_follows_what_was_chosen(journal, sides, words, fates):
    journal.write("a b c d")
    journal.apply("bad", "a bad c D")
    journal.apply("worse", "a worse c D")
    assert "conflicts with later edits of a.txt, made by #2 worse" in (
        undo_status_of(journal.store, journal.entry(1)).sentence
    )

    undo = journal.undo(1, *sides)
    assert (journal.words(), journal.fates(1, 2)) == (words, fates)

    journal.undo(undo)
    assert (journal.words(), journal.fates(1, 2)) == ("a worse c D", ["", ""])


def test_a_change_of_which_a_choice_leaves_some_lines_is_partly_taken_back(journal):
    journal.write("a b c d e")
    journal.apply("bad", "A b one two c d e")
    journal.apply("later", "A b one TWO c d E")

    first = journal.undo(1, "ours")
    assert (journal.words(), journal.fates(1, 2)) == (
        "a b one TWO c d E",
        ["partly undone", ""],
    )
    assert journal.resolved(journal.request(1), ["ours"])[1] is None

    journal.undo(first)
    journal.undo(1, "theirs")
    assert journal.words() == "a b c d E"
    assert journal.fates(1, 2) == ["undone", "partly undone"]


def test_a_line_that_a_later_undo_brings_back_no_longer_reads_as_taken_back(journal):
    journal.write("a b c")
    journal.apply("bad", "a bad c")
    journal.apply("worse", "a worse c")
    journal.undo(1, "ours")

    assert "This brings back what #1 bad did." in journal.shown(2).remarks
    journal.undo(2)
    assert (journal.words(), journal.fates(1)) == ("a bad c", ["partly undone"])

    journal.undo(1)
    assert (journal.words(), journal.fates(1, 2)) == ("a b c", ["undone"] * 2)


def test_a_resolution_holds_only_for_the_files_that_were_shown(journal):
    journal.write("a b c d")
    journal.apply("bad", "a bad c d")
    journal.write("a mine c d")
    request, undo = journal.resolved(journal.request(1), ["theirs"])
    journal.write("a mine c d more")

    with pytest.raises(AxiomError, match=r"a\.txt changed after the undo was shown"):
        journal.confirm(request, undo)
    assert journal.words() == "a mine c d more"


@pytest.mark.parametrize(
    "since",
    [
        r"printf 'x\0y' > dir/a.txt",
        "rm dir/a.txt",
        "rm dir/a.txt; mkdir dir/a.txt; echo mine > dir/a.txt/inner",
        "rm dir/a.txt; ln -s ../b.txt dir/a.txt",
        "rm -r dir; echo mine > dir",
        "mv dir moved; ln -s moved dir",
    ],
)
def test_a_conflict_of_a_whole_file_has_a_way_through_on_either_side(journal, root, since):
    write_files(root, {"dir/a.txt": "old\n", "b.txt": "old\n"})
    before = tree_of(root)
    applied(root, "bad", {"dir/a.txt": "new\n", "b.txt": "new\n"})
    sh(root, since)
    today = tree_of(root)
    [(_, file)] = journal.shown(1).conflicts
    assert (file.is_whole, file.hunks[0].labels) == (True, ("you", "the undo"))

    kept = journal.undo(1, "ours")
    assert tree_of(root) == today | {"b.txt": before["b.txt"]}
    journal.undo(kept)

    restored = journal.undo(1, "theirs")
    assert tree_of(root).items() >= before.items()
    assert journal.fates(1) == ["undone"]
    journal.undo(restored)
    assert tree_of(root) == today


def test_the_writes_of_a_turn_to_one_line_make_one_conflict(agent, journal):
    journal.write("a b c")
    agent.turn("sed -i s/b/one/ a.txt", "sed -i s/one/two/ a.txt")
    journal.write("a mine c")

    [(_, file)] = journal.shown(2, extent="turn").conflicts

    assert [(hunk.ours, hunk.theirs) for hunk in file.hunks] == [(b"mine\n", b"b\n")]


def test_where_a_content_is_gone_the_other_files_can_be_taken_back(journal, root):
    write_files(root, {"a.txt": "lost\n", "b.txt": "old\n"})
    applied(root, "bad", {"a.txt": "new\n", "b.txt": "new\n"})
    shutil.rmtree(root / ".axiom/backup")
    journal.store.copies.remove(journal.store.changes.of(1)[0].before.sha256)

    undo = journal.shown(1)
    assert "content of a.txt is gone" in undo.blocker.message
    journal.confirm(*journal.resolved(journal.request(1, part=Part(undo.restorable)), []))

    assert (journal.words(), journal.words("b.txt")) == ("new", "old")
    assert journal.fates(1) == ["partly undone"]


def test_lines_of_one_hunk_go_and_come_back_in_any_order(journal):
    journal.write("a b c d")
    journal.apply("bad", "A B C d")

    first = journal.undo(1, lines="b B")
    assert (journal.words(), journal.fates(1)) == ("A b C d", ["partly undone"])
    assert journal.entry(first).title == "Undo: 1 line of a.txt in bad"
    assert journal.shown(1, lines="b B") is None

    rest = journal.undo(1)
    assert (journal.words(), journal.fates(1)) == ("a b c d", ["undone"])

    redo = journal.undo(first)
    assert (journal.words(), journal.fates(1)) == ("a B c d", ["partly undone"])
    assert journal.entry(redo).title == "Redo: 1 line of a.txt in bad"

    journal.undo(rest)
    assert (journal.words(), journal.fates(1)) == ("A B C d", [""])


def test_blame_looks_through_the_undo_of_a_part(journal):
    journal.write("a b c")
    journal.apply("good", "a good c")
    journal.apply("bad", "a bad C")
    journal.write("mine a bad C")

    def authors():
        found = (author_of_todays(journal.store, "a.txt", line) for line in (1, 3, 4))
        return [each and each.name for each in found]

    undo = journal.undo(2, lines="good bad")
    assert (journal.words(), authors()) == ("mine a good C", [None, "good", "bad"])
    journal.undo(undo)
    assert authors() == [None, "bad", "bad"]


def test_the_inbox_and_the_agent_learn_of_a_part(agent, journal, root):
    journal.write("a b c")
    agent.turn("sed -i 's/a/A/; s/c/C/' a.txt")

    undo = journal.undo(1, lines="c C")

    with Project(root) as project:
        assert [each.contents() for each in Person(project).files()] == [
            (b"a\nb\nc\n", b"A\nb\nc\n")
        ]
    told = agent.prompt("Go on")
    assert "took back a part of your changes to a.txt" in told
    assert "-C\n+c" in told
    journal.undo(undo)
    assert "brought back your changes to a.txt" in agent.prompt("Go on again")


def test_lines_of_a_turn_mark_only_the_write_that_made_them(agent, journal):
    journal.write("a b c")
    agent.turn("sed -i s/a/A/ a.txt", "sed -i s/c/C/ a.txt")
    turn = by_turn(whole_history(journal.store))[0]

    journal.undo(turn, lines="a A")
    assert (journal.words(), journal.fates(1, 2)) == ("a b C", ["partly undone", ""])

    journal.undo(turn)
    assert (journal.words(), journal.fates(1, 2)) == ("a b c", ["undone"] * 2)


def test_a_moved_file_goes_back_whole_or_line_by_line(journal, root):
    journal.write("1 2 3 4 5 6 7 8 9 old")
    before = tree_of(root)
    moved = {"a.txt": None, "b.txt": text("1 2 3 4 5 6 7 8 9 new"), "other.txt": "other\n"}
    applied(root, "move", moved)

    journal.undo(1, lines="old new")
    assert journal.words("b.txt") == "1 2 3 4 5 6 7 8 9 old"

    journal.undo(1, part=Part(("b.txt",)))
    assert tree_of(root).keys() == {"a.txt", "other.txt"}
    assert tree_of(root)["a.txt"] == before["a.txt"]


@pytest.mark.parametrize("seed", range(8))
def test_an_undo_never_loses_a_later_edit_unless_that_is_chosen(journal, seed):
    """Every line is unique, so what each edit added and removed can be followed."""
    chance, lines, edits = random.Random(seed), [f"l{n}" for n in range(6)], []
    journal.write(" ".join(lines))
    for number in range(6):
        before = set(lines)
        for spot in range(chance.randint(1, 2)):
            start, new = chance.randint(0, len(lines)), chance.randint(0, 2) or 1 - spot
            lines[start : start + chance.randint(0, 2)] = [
                f"e{number}{spot}{n}" for n in range(new)
            ]
        is_plan = number == 0 or chance.random() < 0.6
        if is_plan:
            journal.apply(f"plan-{number}", " ".join(lines))
        else:
            journal.write(" ".join(lines))
        edits.append((is_plan and journal.newest(), set(lines) - before, before - set(lines)))

    plans = [edit for edit in edits if edit[0]]
    for number, added, removed in chance.sample(plans, min(len(plans), 3)):
        today = journal.words().split()
        picked = {each for each in sorted(added | removed) if chance.random() < 0.5}
        is_part = picked and chance.random() < 0.5
        request = journal.request(number, lines=" ".join(picked) if is_part else None)
        request, undo = journal.resolved(request, chance.choice([["ours"], ["ours", "theirs"]]))
        if undo is None:
            continue
        journal.confirm(request, undo)
        now = journal.words().split()
        going = added & picked if is_part else added
        assert set(today) - set(now) <= going
        if not request.resolutions and len(set(today)) == len(today) and len(set(now)) == len(now):
            assert not going & set(now)
            assert set(now) - set(today) <= removed
            assert [each for each in now if each in today] == [
                each for each in today if each in now
            ]
        for other, its_lines, _ in plans:
            assert journal.fates(other) != ["undone"] or not its_lines & set(now)
