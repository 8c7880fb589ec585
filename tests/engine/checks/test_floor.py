import pytest

from axiom_tui.engine.checks.floor import checks_dropped_by
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.store import Store
from tests.support.checks import (
    AWS_KEY,
    check,
    codes,
    found,
    report_on,
    seal,
    write_config,
    write_profile,
)
from tests.support.projects import write_files

HARMLESS = {"notes.txt": "hello\n"}
LEAKY = {"app.py": AWS_KEY}
LEAK = ("content.noSecrets.awsKey", "app.py")
VENDORED = {"node_modules/x.js": ""}


def dropped(root, named, floor=None):
    return checks_dropped_by(seal(root, HARMLESS, profile=named).manifest, Store(root), floor)


def test_a_plan_cannot_choose_a_weaker_profile(root):
    report = report_on(root, LEAKY, profile="permissive")
    assert report.verdict == "fail"
    assert report.profile == "default"
    assert found(report) == [LEAK]


def test_the_approver_can_choose_a_weaker_profile(root):
    write_config(root, checks={"extends": "strict"})
    report = report_on(root, LEAKY, floor="permissive")
    assert report.verdict == "pass"
    assert report.profile == "permissive"


def test_the_configured_section_is_the_floor(root):
    write_config(root, checks={"extends": "strict"})
    report = report_on(root, VENDORED, profile="permissive")
    assert report.profile == "axiom"
    assert found(report) == [("path.deny", "node_modules/x.js")]


def test_a_stricter_profile_adds_to_the_floor(root):
    report = report_on(root, LEAKY | VENDORED, profile="strict")
    assert report.profile == "default.strict"
    assert found(report) == [LEAK, ("path.deny", "node_modules/x.js")]


def test_a_named_profile_cannot_soften_a_check(root):
    write_profile(root, "lax", checks=[check("content.noSecrets", severity="info")])
    assert report_on(root, LEAKY, profile="lax").verdict == "fail"


def test_a_named_profile_cannot_switch_off_the_repository(root):
    write_files(root, {"uv.lock": "old"})
    write_profile(root, "blind", extends="default", facts={"allowRepo": False})
    assert report_on(root, {"uv.lock": "new"}, floor="blind").verdict == "pass"
    assert report_on(root, {"uv.lock": "new"}, profile="blind").verdict == "fail"


@pytest.mark.parametrize(("floor", "named"), [("small", "large"), ("large", "small")])
def test_the_tighter_limit_holds(floor, named, root):
    write_profile(root, "small", limits={"maxBlobBytes": 2})
    write_profile(root, "large", limits={"maxBlobBytes": 99})
    report = report_on(root, HARMLESS, floor=floor, profile=named)
    assert codes(report) == [("manifest.sizes", Code.BLOB_TOO_LARGE)]


@pytest.mark.parametrize(
    "weaker",
    [
        check("content.noSecrets", severity="info"),
        check("content.noSecrets", disable=["awsKey"]),
        check("manifest.noDeletes", "content.noSecrets"),
    ],
)
def test_reusing_an_id_is_refused_and_the_original_still_runs(weaker, root):
    report = report_on(root, LEAKY, checks=[weaker])
    assert report.verdict == "error"
    assert codes(report) == [("content.noSecrets", Code.POLICY_FLOOR), (LEAK[0], None)]


def test_an_identical_check_changes_nothing(root):
    report = report_on(root, LEAKY, checks=[check("content.noSecrets")])
    assert found(report) == [LEAK]
    assert report.facts_digest == report_on(root, LEAKY).facts_digest


def test_a_plan_cannot_bring_a_guard(root):
    report = report_on(root, HARMLESS, checks=[check("guard.external", command="scripts/a.js")])
    assert codes(report) == [("guard.external", Code.POLICY_FLOOR)]


@pytest.mark.parametrize("named", ["nope", "../../etc/passwd"])
def test_a_plan_that_names_an_unknown_profile_still_faces_the_floor(named, root):
    report = report_on(root, LEAKY, profile=named)
    assert report.verdict == "error"
    assert codes(report) == [(LEAK[0], None), ("manifest.profile", Code.INVALID_PROFILE)]
    assert dropped(root, named) == []


def test_an_unknown_floor_raises(root):
    with pytest.raises(AxiomError, match="no profile named nope"):
        report_on(root, HARMLESS, floor="nope")


def test_switching_off_the_repository_does_not_hide_an_unknown_predicate(root):
    write_profile(root, "blind", checks=[check("repo.typo")], facts={"allowRepo": False})
    report = report_on(root, HARMLESS, floor="blind")
    assert codes(report) == [("repo.typo", Code.PREDICATE_UNKNOWN)]


def test_permissive_drops_all_but_one_check(root):
    assert dropped(root, "permissive") == [
        "self.protect",
        "content.noSecrets",
        "manifest.maxArtifacts",
        "manifest.maxTotalBytes",
        "repo.noOverwriteOf",
    ]


@pytest.mark.parametrize(("named", "floor"), [("strict", None), ("default", "strict")])
def test_a_stricter_or_unnamed_profile_drops_nothing(named, floor, root):
    assert dropped(root, named, floor) == []


@pytest.mark.parametrize(
    ("replacement", "is_weaker"),
    [
        (check("content.noSecrets", severity="warn"), True),
        (check("content.noSecrets", allowPaths=["tests/**"]), True),
        (check("content.noSecrets", pii=True), False),
        (check("content.noSecrets", typo=1), True),
        (check("manifest.maxArtifacts", max=2001), True),
        (check("manifest.maxArtifacts", max=10), False),
        (check("path.deny", "self.protect", globs=[".git/**"]), True),
        (check("manifest.noDeletes", "self.protect"), True),
    ],
)
def test_a_replaced_check_counts_as_dropped_only_if_weaker(replacement, is_weaker, root):
    write_profile(root, "team", extends="default", checks=[replacement])
    assert dropped(root, "team") == ([replacement["id"]] if is_weaker else [])
