"""An incident in the app: freeze, find the change, take it back, report."""

import json

from tests.support.axiom_server import BUSY
from tests.support.projects import applied, files_of, sealed, write_files
from tests.support.reviewer import NARROW, reviewing

CART = "rate = 1.19\n\n\ndef total(items):\n    return sum(items) * rate\n"
BROKEN = CART.replace("1.19", "11.9")


def a_day(root):
    write_files(root, {"src/cart.py": CART, "notes.md": "one\n"})
    applied(root, "jot", {"notes.md": "one\ntwo\n"})
    before = files_of(root)
    applied(
        root, "raise-tax", {"src/cart.py": BROKEN, "src/rates/eu.py": "eu = 1\n"}, agent="codex"
    )
    applied(root, "comment", {"src/cart.py": "# Prices\n\n" + BROKEN})
    return before


async def confirm_shown(reviewer, reason=""):
    digits = reviewer.dialog.rpartition("sha256:")[2][:4]
    await reviewer.type(f"{digits} {reason}")
    await reviewer.press("enter")


def listed(reviewer):
    return [entry.name for entry in reviewer.app.controller.view.journal.items]


async def test_a_changed_line_leads_to_the_plan_and_all_since_go_in_one_step(root):
    before = a_day(root)
    after = files_of(root)

    async with reviewing(root, NARROW) as reviewer:
        reviewer.burst("5", "/", *"11.9", "enter", "U")
        await reviewer.sees("Undo: raise-tax and 1 later change")
        assert "2 changes in one step: #3 comment, #2 raise-tax." in reviewer.words
        await confirm_shown(reviewer, "checkout is down")
        assert files_of(root) == before
        assert not (root / "src/rates").exists()
        assert "Reason: checkout is down" in reviewer.words_in("diff")

        await reviewer.press("u")
        await confirm_shown(reviewer)
    assert files_of(root) == after


async def test_later_edits_are_merged_or_set_aside(root):
    write_files(root, {"cart.py": CART})
    applied(root, "raise-tax", {"cart.py": BROKEN})
    write_files(root, {"cart.py": BROKEN + "# by hand\n"})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5")
        await reviewer.sees("cart.py changed since, by you.")
        await reviewer.press("u")
        await confirm_shown(reviewer)
        assert (root / "cart.py").read_text() == CART + "# by hand\n"
        await reviewer.press("u")
        await confirm_shown(reviewer)

        mine = CART.replace("1.19", "1.2")
        write_files(root, {"cart.py": mine})
        await reviewer.select("journal", "raise-tax script")
        await reviewer.press("u", "F")
        assert "conflict 1 of 1" in reviewer.words
        await reviewer.press("!")
        assert "This wipes every later edit of cart.py: those by you." in reviewer.words
        assert (root / "cart.py").read_text() == mine
        await confirm_shown(reviewer)
        assert (root / "cart.py").read_text() == CART
        assert "cart.py is now at .axiom/review/rescued" in reviewer.words

        await reviewer.press("escape", "u")
        await confirm_shown(reviewer)
    assert (root / "cart.py").read_text() == mine


async def test_from_a_file_to_its_plans_and_from_a_line_to_its_author(root):
    a_day(root)
    sealed(root, "round", {"src/cart.py": "# Prices\n\n" + BROKEN.replace("11.9", "12")})

    async with reviewing(root) as reviewer:
        await reviewer.press("H")
        assert listed(reviewer) == ["comment", "raise-tax"]

        await reviewer.press("1", "3", "/", *"11.9", "enter", "B")
        assert "#2 raise-tax wrote this line." in reviewer.screen
        assert "Sent by codex." in reviewer.words_in("diff")
        await reviewer.press("j", "B")
        assert "No recorded change wrote this line" in reviewer.screen


async def test_a_mistake_in_the_filter_is_named(root):
    a_day(root)
    async with reviewing(root) as reviewer:
        await reviewer.press("5", "/", *"since:noon", "enter")
        assert "since: takes a time such as 2h" in reviewer.words_in("journal")
        await reviewer.press("escape")
        assert len(listed(reviewer)) == 3


async def test_a_freeze_stops_approvals_but_not_rollbacks(root):
    a_day(root)
    digest = sealed(root, "more", {"more.txt": "more\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("F", *"outage", "enter", "a")
        assert "frozen" in reviewer.screen.splitlines()[0]
        assert "“outage”" in reviewer.words
        await reviewer.press("escape")
        await reviewer.select("journal", "comment")
        await reviewer.press("u")
        await confirm_shown(reviewer)
        assert (root / "src/cart.py").read_text() == BROKEN

        await reviewer.press("F", *"fixed", "enter", "1", "a")
        await reviewer.confirm(digest)
    assert (root / "more.txt").exists()


async def test_the_filtered_journal_is_exported_and_no_file_is_overwritten(root, tmp_path):
    a_day(root)
    target = tmp_path / "cart.jsonl"

    async with reviewing(root) as reviewer:
        await reviewer.press("5", "/", *"path:src", "enter")
        for _ in range(2):
            await reviewer.press("E", "ctrl+u")
            await reviewer.paste(str(target))
            await reviewer.press("enter")
        assert "exists. Give another name." in reviewer.words

    names = [json.loads(line)["name"] for line in target.read_text().splitlines()]
    assert names == ["raise-tax", "comment"]


async def test_the_app_copies_what_is_behind_axioms_applies(busy):
    backups = busy / ".axiom/backup" / BUSY["raise-tax"][7:]
    for file in backups.rglob("*.py"):
        file.chmod(0o600)
    old = files_of(backups)

    async with reviewing(busy) as reviewer:
        (busy / ".axiom/backup").rename(busy.parent / "pruned")
        await reviewer.select("journal", "applied raise-tax")
        await reviewer.press("u")
        await reviewer.confirm(BUSY["raise-tax"])

    assert old
    assert files_of(busy).items() >= old.items()
