"""Who decides chooses the floor, where the project names none."""

import json

import pytest

from axiom_tui import Gate, GateError, Write
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import AUTOMATIC, Actor
from axiom_tui.model.errors import Code
from axiom_tui.review import decide
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.policy.waivers import waive
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.checks import AWS_KEY, check, found, write_config, write_profile
from tests.support.mcp_client import agent_in_memory
from tests.support.person import PERSON
from tests.support.projects import sealed, write_files

SCRIPT = Actor("script", "script")
ONLY_REVIEW_PASSES = {"uv.lock": "new\n"}
ONLY_DEFAULT_PASSES = {"app/.env": "A=1\n"}


@pytest.fixture(autouse=True)
def _lock_file(root):
    write_files(root, {"uv.lock": "old\n"})


def lands(root, files, actor, profile=None):
    digest = sealed(root, "change", files).manifest_digest
    with Project(root, profile) as project:
        plan = plan_state_of(project.store, digest)
        result = decide.approve(project, plan, digest, WriteContext(actor))
    assert result.error is None or result.error.code == Code.CHECKS_FAILED
    ((path, text),) = files.items()
    return (root / path).exists() and (root / path).read_text() == text


@pytest.mark.parametrize(
    ("actor", "profile", "outcome"),
    [
        (PERSON, None, (True, False)),
        (Actor("Ada", "cli"), None, (True, False)),
        (PERSON, "default", (False, True)),
        (SCRIPT, None, (False, True)),
        (SCRIPT, "review", (True, False)),
        (Actor("harness", "auto"), None, (False, True)),
        (AUTOMATIC, None, (False, False)),
    ],
)
def test_the_check_under_the_lock_goes_by_the_actor(root, actor, profile, outcome):
    changes = ONLY_REVIEW_PASSES, ONLY_DEFAULT_PASSES

    assert tuple(lands(root, files, actor, profile) for files in changes) == outcome


def test_a_projects_own_default_stays_the_floor_for_a_person(root):
    write_profile(root, "default", checks=[check("path.deny", globs=["*.lock"])])

    assert not lands(root, ONLY_REVIEW_PASSES, PERSON)


def test_a_section_that_only_sets_limits_names_no_profile(root):
    write_config(root, checks={"limits": {"maxArtifacts": 5}})

    assert not lands(root, ONLY_REVIEW_PASSES, SCRIPT)
    assert lands(root, ONLY_REVIEW_PASSES, PERSON)


def test_a_project_that_names_review_has_it_for_scripts_too(root):
    write_config(root, checks={"extends": "review"})

    assert lands(root, ONLY_REVIEW_PASSES, SCRIPT)


def test_a_waiver_of_a_secret_serves_under_both_floors(root):
    digest = sealed(root, "change", {"a.py": AWS_KEY}).manifest_digest
    with Project(root) as project:
        plan = plan_state_of(project.store, digest)
        (finding,) = assess(project, plan).report.findings
        waive(project.store, plan, finding, PERSON, "A fixture", permanent=False)

    assert lands(root, {"a.py": AWS_KEY}, SCRIPT)


@pytest.mark.parametrize(
    ("files", "can_approve"), [(ONLY_REVIEW_PASSES, True), ({"a.py": AWS_KEY}, False)]
)
def test_a_script_is_told_whether_a_person_could_approve(cli, root, files, can_approve):
    digest = sealed(root, "change", files).manifest_digest

    for option in (["--confirm", digest], ["--dry-run"]):
        error = json.loads(cli(root, "apply", digest, *option, "--json").out)["error"]
        assert error["code"] == "ERR_CHECKS_FAILED"
        assert ("A person can approve it in the app" in error["message"]) is can_approve
    assert (cli(root, "check", digest).code == 0) is can_approve


def test_the_library_uses_review_only_where_a_person_reviews(root):
    with Gate(root) as gate:
        draft = gate.plan(1, "Update", [Write("uv.lock", "new\n")])
        with pytest.raises(GateError) as refusal:
            gate.apply(draft)
        assert [each.id for each in refusal.value.findings] == ["repo.noOverwriteOf"]
        assert gate.submit(draft, timeout=0).status == "pending"


@pytest.mark.parametrize(
    ("autonomy", "answer"), [("review", ("review", "pass")), ("auto", ("default", "fail"))]
)
async def test_the_mcp_server_checks_as_the_approval_will(root, autonomy, answer):
    async with agent_in_memory(root, autonomy=autonomy) as agent:
        digest = await agent.seals(root, "update", ONLY_REVIEW_PASSES)
        report = await agent.gets("check", bundle=digest)

    assert (report["profile"], report["verdict"]) == answer


@pytest.mark.parametrize(
    ("other", "verdict", "findings"),
    [("b.txt", "pass", []), (".env", "fail", [("path.noEnvFiles", ".env")])],
)
def test_a_stale_plan_has_one_blocker_and_its_other_findings(cli, root, other, verdict, findings):
    digest = sealed(root, "change", {"uv.lock": "new\n", other: "b\n"}).manifest_digest
    write_files(root, {"uv.lock": "edited\n"})

    with Project(root) as project:
        assessment = assess(project, plan_state_of(project.store, digest))

    assert assessment.blocker.code == Code.PREIMAGE_CHANGED
    assert (assessment.report.verdict, found(assessment.report)) == (verdict, findings)
    assert json.loads(cli(root, "check", digest, "--json").out)["verdict"] == "error"


def test_a_plan_that_names_strict_is_not_called_weaker(root):
    digest = sealed(root, "change", {"a": "a"}, profile="strict").manifest_digest

    with Project(root) as project:
        assert assess(project, plan_state_of(project.store, digest)).signals == []
