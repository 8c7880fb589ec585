"""Signals as a reviewer meets them: on the app's screen and through `show`."""

import json

from axiom_tui.cli.main import run
from tests.support.projects import files_of, sealed
from tests.support.reviewer import reviewing


def shown(root, bundle, capsys, *options):
    assert run(["--root", str(root), "show", bundle.manifest_digest, *options]) == 0
    return capsys.readouterr().out


def reject(root, bundle):
    assert run(["--root", str(root), "reject", bundle.manifest_digest, "-m", "No."]) == 0


async def test_a_signal_is_in_both_panes_and_the_dialog_and_blocks_nothing(root):
    bundle = sealed(root, "edit", {"AGENTS.md": "Be brief.\n", "plain.txt": "ok\n"})

    async with reviewing(root) as reviewer:
        assert "AGENTS.md: Adds an agent's configuration." in reviewer.words_in("checks")
        marked = [row for row in reviewer.pane("files").splitlines() if "!" in row]
        assert len(marked) == 1
        assert "AGENTS.md" in marked[0]

        await reviewer.press("a")
        assert "Adds an agent's configuration." in reviewer.words
        assert "Checks pass" in reviewer.words
        await reviewer.confirm(bundle.manifest_digest)

    assert list(files_of(root)) == ["AGENTS.md", "plain.txt"]


async def test_an_overlap_comes_and_goes_with_the_other_plan(root):
    sealed(root, "first", {"a.txt": "one\n"})

    async with reviewing(root) as reviewer:
        assert "No findings" in reviewer.words_in("checks")

        second = sealed(root, "second", {"a.txt": "two\n"})
        await reviewer.until(lambda: "waiting plan second" in reviewer.words_in("checks"))
        await reviewer.select("plans", "second")
        assert "waiting plan first" in reviewer.words_in("checks")
        await reviewer.select("plans", "first")

        reject(root, second)
        await reviewer.sees("No findings", "checks")
        assert "!" not in reviewer.pane("files")


def test_show_names_the_waiting_plans_that_share_a_path(root, capsys):
    first = sealed(root, "first", {"a.txt": "one\n", "b.txt": "one\n"})
    second = sealed(root, "second", {"b.txt": "two\n"})
    sealed(root, "elsewhere", {"c.txt": "three\n"})

    answer = json.loads(shown(root, first, capsys, "--json"))

    [signal] = answer["signals"]
    assert signal["kind"] == "overlap"
    assert signal["path"] == "b.txt"
    assert "the waiting plan second (" in signal["message"]
    assert answer["report"]["verdict"] == "pass"
    assert "signal overlap  b.txt" in shown(root, second, capsys)

    reject(root, second)
    assert "signal" not in shown(root, first, capsys)
