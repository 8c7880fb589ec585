"""What others do to a root shows without a key press."""

import shutil

import pytest

from axiom_tui.review.state.project import Project
from axiom_tui.review.watch import monitor
from axiom_tui.review.watch.changes import FolderEvents
from tests.support.axiom_server import bundle_file, compiled
from tests.support.decisions import approving
from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, reviewing


@pytest.mark.parametrize("events", [True, False])
async def test_a_plan_arrives_goes_stale_and_is_applied_elsewhere(root, monkeypatch, events):
    if not events:
        monkeypatch.setattr(FolderEvents, "follow", lambda *_: None)
        monkeypatch.setattr(monitor, "POLL_SECONDS", 0.05)
    write_files(root, {"src/a.txt": "old\n"})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5")
        assert not (root / ".axiom").exists()
        bundle = sealed(root, "edit", {"src/a.txt": "new\n"})
        await reviewer.sees("+ new", "diff")

        write_files(root, {"src/a.txt": "by hand\n"})
        await reviewer.sees("The files of edit changed on disk.")
        await reviewer.sees("+ by hand", "diff")
        await reviewer.sees("conflicts", "plans")

        write_files(root, {"src/a.txt": "old\n"})
        with Project(root) as other:
            assert approving(other, bundle).status == "applied"
        await reviewer.sees("edit no longer waits for review.")
        await reviewer.press("5")
        await reviewer.sees("applied", "journal")


async def test_the_store_is_deleted_and_comes_back_half_written(root):
    sealed(root, "first", {"a.txt": "first\n"})

    async with reviewing(root, NARROW) as reviewer:
        shutil.rmtree(root / ".axiom")
        await reviewer.sees("Nothing waits for review.")
        assert not (root / ".axiom").exists()

        bundle = compiled(root, "second", {"b.txt": "second\n"})
        file, content = bundle_file(root, bundle.manifest_digest), bundle.to_json()
        file.parent.mkdir(parents=True)
        file.write_bytes(content[:100])
        await reviewer.sees("invalid", "plans")
        file.write_bytes(content)
        await reviewer.sees("+ second", "diff")
        await reviewer.press("a")
        await reviewer.confirm(bundle.manifest_digest)

    assert (root / "b.txt").read_text() == "second\n"
