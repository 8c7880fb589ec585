"""Approving automatically: only what passes quietly, where and while it was allowed."""

from tests.support.projects import files_of, sealed
from tests.support.reviewer import NARROW, reviewing


async def allow(reviewer, words):
    await reviewer.press("A")
    await reviewer.type(words)
    await reviewer.press("enter")


async def test_only_new_quiet_plans_within_the_paths_are_applied(root):
    sealed(root, "older", {"src/older.py": "x = 1\n"})

    async with reviewing(root, NARROW) as reviewer:
        await allow(reviewer, "15m src/")
        assert "auto 15 min: src/**" in reviewer.screen
        sealed(root, "outside", {"src/in.py": "x = 1\n", "out.py": "x = 1\n"})
        sealed(root, "signalled", {"src/run": "true\n"}, executable=["src/run"])
        sealed(root, "failing", {"src/db.py": "db_pwd = 'three plain words'\n"})
        sealed(root, "quiet", {"src/quiet.py": "x = 2\n"})
        await reviewer.sees("1 unreviewed")
        await reviewer.sees("4 waiting")
        assert list(files_of(root)) == ["src/quiet.py"]

        await reviewer.select("journal", "quiet")
        assert "Approved by auto" in reviewer.words_in("diff")
        assert "1 unreviewed" in reviewer.screen  # reading is no decision


async def test_it_ends_with_its_time_a_second_press_or_the_app(root):
    async with reviewing(root) as reviewer:
        await allow(reviewer, "0.3s **")
        await reviewer.sees("Automatic approval has ended.")
        await allow(reviewer, "1h **")
        await reviewer.press("A")
        assert "auto 60 min" not in reviewer.screen
        sealed(root, "after", {"a.txt": "a\n"})
        await reviewer.sees("1 waiting")
        await allow(reviewer, "1h **")

    async with reviewing(root) as reviewer:
        sealed(root, "next-day", {"b.txt": "b\n"})
        await reviewer.sees("2 waiting")
        await reviewer.rest()
    assert files_of(root) == {}


async def test_a_mistake_in_the_terms_is_named_and_allows_nothing(root):
    async with reviewing(root) as reviewer:
        await reviewer.press("A")
        for typed, complaint in [("soon **", "Start with a time"), ("5m", "Name the paths")]:
            await reviewer.press("ctrl+u")
            await reviewer.type(typed)
            await reviewer.press("enter")
            assert complaint in reviewer.words
        await reviewer.press("escape")
        assert "auto" not in reviewer.screen.splitlines()[0]


async def test_what_a_person_rejected_waits_for_a_person_when_it_comes_again(root):
    sealed(root, "edit", {"a.txt": "a\n"})
    async with reviewing(root) as reviewer:
        await reviewer.press("x", *"never", "enter")
        await allow(reviewer, "1h **")
        sealed(root, "edit", {"a.txt": "a\n"})
        await reviewer.until(
            lambda: "This very change was sent before" in reviewer.words_in("checks")
        )
        await reviewer.rest()
    assert files_of(root) == {}
