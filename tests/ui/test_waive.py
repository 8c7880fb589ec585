"""Waivers: only a person gives one, with a reason, and it covers no more than was shown."""

import pytest

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.policy.waivers import check, waive
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, reviewing

SECRET = "db_pwd = 'three plain words'\n"


def verdict(root, bundle):
    with Project(root) as project:
        return check(project, bundle).verdict


async def test_a_waived_lock_file_is_applied_and_the_journal_says_why(root):
    write_files(root, {"uv.lock": "{}\n"})
    digest = sealed(root, "bump", {"uv.lock": "{ }\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        assert "W waive" in reviewer.screen
        await reviewer.press("W", "enter")
        assert "A waiver needs a reason." in reviewer.words
        await reviewer.type("uv wrote it")
        await reviewer.press("enter", "a")
        assert "Waived for this plan by" in reviewer.words
        await reviewer.confirm(digest)
        await reviewer.select("journal", "waived")
        assert "uv wrote it" in reviewer.words_in("diff")

    assert (root / "uv.lock").read_text() == "{ }\n"
    assert verdict(root, sealed(root, "again", {"uv.lock": "[]\n"})) == "fail"


async def test_a_standing_waiver_covers_one_path_rule_and_match_until_it_is_ended(root):
    write_files(root, {"db.py": SECRET})
    sealed(root, "comment", {"db.py": SECRET + "# one\n"})

    async with reviewing(root) as reviewer:
        assert "It was already in the file." in reviewer.words_in("checks")
        await reviewer.press("W", "tab")
        await reviewer.type("a fixture")
        await reviewer.press("enter")
        later = sealed(root, "later", {"db.py": "# two\n" + SECRET})
        assert verdict(root, later) == "pass"
        for files in [{"other.py": SECRET}, {"db.py": SECRET + "api_pwd = 'four other words'\n"}]:
            assert verdict(root, sealed(root, "wider", files)) == "fail"

        await reviewer.select("plans", "comment")
        await reviewer.press("4", "W")
        assert "counts again" in reviewer.screen
        assert verdict(root, later) == "fail"


@pytest.mark.parametrize(
    ("files", "fields", "blocker"),
    [
        ({".github/hooks/axiom-gate.json": "{}"}, {}, "own configuration is protected"),
        (
            {"a.txt": "a"},
            {"checks": [{"id": "cel", "predicate": "expr.cel", "params": {"expression": "true"}}]},
            "could not run cannot be waived",
        ),
    ],
)
async def test_what_cannot_be_waived(root, files, fields, blocker):
    sealed(root, "risky", files, **fields)
    async with reviewing(root) as reviewer:
        await reviewer.press("W")
        assert blocker in reviewer.words
        await reviewer.press("escape", "a")
        assert "cannot be approved" in reviewer.words
    assert files_of(root) == {}


@pytest.mark.parametrize("via", ["script", "auto"])
def test_only_a_person_waives(root, via):
    bundle = sealed(root, "leak", {"db.py": SECRET})
    with Project(root) as project, pytest.raises(AxiomError, match="Only a person"):
        plan = plan_state_of(project.store, bundle.manifest_digest)
        finding = check(project, bundle).findings[0]
        waive(project.store, plan, finding, project.actor(via), "fine", permanent=True)
    assert verdict(root, bundle) == "fail"
