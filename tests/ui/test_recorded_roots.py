"""The app on roots that AXIOM's own engine wrote."""

import json
import re

from tests.support.projects import files_of, recorded_plans, write_files
from tests.support.reviewer import MEDIUM, NARROW, reviewing

BUSY = recorded_plans("busy")
EVENT = r"(applied|undo) +(\S+)"


def chain_of(root):
    lines = (root / ".axiom/journal/chain.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


async def test_approving_by_keys_writes_exactly_the_plan(busy):
    digest = BUSY["add-discount"]["manifestDigest"]
    bundle = json.loads((busy / f".axiom/manifests/{digest[7:]}.json").read_text())
    expected = files_of(busy)
    for artifact in bundle["manifest"]["artifacts"]:
        blob = bundle["blobs"]["sha256:" + artifact["digest"]["sha256"]]
        expected[artifact["path"]] = blob["data"].encode(), int(artifact["mode"], 8)

    async with reviewing(busy, MEDIUM) as reviewer:
        await reviewer.select("plans", "add-discount")
        await reviewer.press("a")
        assert digest in reviewer.dialog
        await reviewer.confirm(digest)
        assert "Applied add-discount: 3 files." in reviewer.screen
        assert "add-discount" not in reviewer.pane("plans")
        assert "#7" in reviewer.pane("journal")

    assert files_of(busy) == expected
    assert [(line["seq"], line["manifestDigest"]) for line in chain_of(busy)[6:]] == [(7, digest)]


async def test_each_plan_has_its_recorded_state_and_looking_changes_nothing(busy):
    before = files_of(busy, skip=[".axiom/review"])
    obstacles = {
        "bump-lockfile": "Reject the plan",
        "hardcode-login": "seems to hold a password",
        "extend-faq": "conflicts with later changes",
    }

    async with reviewing(busy, MEDIUM, profile="default") as reviewer:
        rows = (row.strip("│▌▐ ").split() for row in reviewer.pane("plans").splitlines()[1:-1])
        words = {row[1]: row[2] for row in rows if row}
        states = {
            name: "stale" if word == "conflicts" else "pending" for name, word in words.items()
        }
        await reviewer.press("5", "z")
        for event, name in reversed(re.findall(EVENT, reviewer.pane("journal"))):
            states[name] = "rolled-back" if event == "undo" else event
        assert states == {name: plan["state"] for name, plan in BUSY.items()}
        await reviewer.press("z")

        for name, blocker in obstacles.items():
            assert words[name] in ("fail", "conflicts")
            await reviewer.select("plans", name)
            await reviewer.press("a")
            assert f"{name} cannot be approved" in reviewer.dialog
            assert blocker in reviewer.words
            await reviewer.confirm(BUSY[name]["manifestDigest"])
        assert "6 waiting" in reviewer.screen

    assert files_of(busy, skip=[".axiom/review"]) == before


async def test_rolling_back_restores_the_old_bytes_and_nothing_else(busy):
    digest = BUSY["raise-tax"]["manifestDigest"]
    write_files(busy, {"src/rates/untracked.py": "mine\n"})
    expected = files_of(busy) | files_of(busy / ".axiom/backup" / digest[7:])
    del expected["src/rates/eu.py"]

    async with reviewing(busy, NARROW) as reviewer:
        await reviewer.select("journal", "raise-tax")
        await reviewer.press("u")
        assert "+ TAX_RATE = 0.19" in reviewer.dialog
        await reviewer.confirm(digest)
        assert "Undid “raise-tax”: 3 files." in reviewer.screen

    assert files_of(busy) == expected
    assert chain_of(busy)[6]["manifestDigest"] == digest
    assert chain_of(busy)[6]["state"] == "rolled-back"


async def test_an_interruption_is_shown_and_recovered(crashed):
    digest = recorded_plans("crashed")["half-done"]["manifestDigest"]
    before = files_of(crashed, skip=[".axiom/review"])
    cart = (crashed / "src/cart.py").read_bytes()

    async with reviewing(crashed, NARROW) as reviewer:
        assert "was interrupted" in reviewer.words
        assert "R recover" in reviewer.screen
        await reviewer.press("R", "enter")
        assert files_of(crashed, skip=[".axiom/review"]) == before
        await reviewer.confirm(digest)
        assert "Recovered from half-done" in reviewer.screen
        assert "interrupted" not in reviewer.screen

    assert (crashed / "README.md").read_bytes() == b"# shop\n"
    assert (crashed / "config.toml").read_bytes() == b"workers = 2\n"
    assert (crashed / "src/cart.py").read_bytes() == cart
