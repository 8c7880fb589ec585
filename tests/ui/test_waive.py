"""Waivers: only a person gives one, with a reason, and it covers no more than was shown."""

import pytest

from axiom_tui.model.errors import AxiomError
from axiom_tui.review.policy.waivers import check, waive
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, reviewing

SECRET = "db_pwd = 'q7Zr" + "9vLk2mXw'\n"


def verdict(root, bundle):
    with Project(root) as project:
        return check(project, bundle).verdict


async def test_a_waived_env_file_is_applied_and_the_journal_says_why(root):
    write_files(root, {".env": "{}\n"})
    digest = sealed(root, "bump", {".env": "{ }\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        assert "W waive" in reviewer.screen
        await reviewer.press("W", "enter")
        assert "A waiver needs a reason." in reviewer.words
        await reviewer.type("I asked for it")
        await reviewer.press("enter", "a")
        assert "Waived for this plan by" in reviewer.words
        await reviewer.confirm(digest)
        await reviewer.select("journal", "waived")
        assert "I asked for it" in reviewer.words_in("diff")

    assert (root / ".env").read_text() == "{ }\n"
    assert verdict(root, sealed(root, "again", {".env": "[]\n"})) == "fail"


async def test_a_standing_waiver_covers_one_path_rule_and_match_until_it_is_ended(root):
    sealed(root, "comment", {"db.py": SECRET + "# one\n"})

    async with reviewing(root) as reviewer:
        await reviewer.press("W", "tab")
        await reviewer.type("a fixture")
        await reviewer.press("enter")
        later = sealed(root, "later", {"db.py": "# two\n" + SECRET})
        assert verdict(root, later) == "pass"
        for files in [{"other.py": SECRET}, {"db.py": SECRET + SECRET.replace("7", "8")}]:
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
            {"checks": [{"id": "cel", "predicate": "expr.cel", "params": {"expression": "1 <"}}]},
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
