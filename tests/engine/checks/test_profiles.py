import pytest

from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.tree import Tree
from tests.support.checks import check, profile_text, write_config, write_profile
from tests.support.projects import write_files

TEAM = ".axiom/profiles/team.json"
NO_DELETES = check("manifest.noDeletes")
NO_VENDOR = check("path.deny", "vendor", globs=["vendor/**"])


def check_ids(root, name=None):
    return [each.id for each in load_floor(Tree(root), name).checks]


def complaint(root, name=None, code=Code.INVALID_PROFILE):
    with pytest.raises(AxiomError) as raised:
        load_floor(Tree(root), name)
    assert raised.value.code == code
    return raised.value.message


def as_windows_saves(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def test_a_file_shadows_the_built_in_profile(root):
    write_profile(root, "strict", checks=[NO_VENDOR])
    assert check_ids(root, "strict") == ["vendor"]


def test_a_child_replaces_in_place_and_appends(root):
    milder = check("content.noSecrets", severity="warn")
    write_profile(
        root, "team", extends="strict", checks=[NO_VENDOR, milder], limits={"maxArtifacts": 5}
    )
    team = load_floor(Tree(root), "team")
    assert check_ids(root, "team") == [*check_ids(root, "strict"), "vendor"]
    assert [each.id for each in team.checks if each.severity == "warn"] == ["content.noSecrets"]
    assert team.limits.to_wire() == {"maxArtifacts": 5, "maxTotalBytes": 64 * 1024 * 1024}


def test_a_child_does_not_inherit_a_switched_off_repository(root):
    write_profile(root, "base", facts={"allowRepo": False, "allowPlanGuards": True})
    write_profile(root, "team", extends="base")
    facts = load_floor(Tree(root), "team").facts
    assert facts.allow_repo is True
    assert facts.allow_plan_guards is True


def test_a_bom_and_crlf_are_read(root):
    write_files(root, {TEAM: as_windows_saves(profile_text("team", checks=[NO_VENDOR]))})
    assert check_ids(root, "team") == ["vendor"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (as_windows_saves('{\n  "name": "team",\n  oops\n}'), "line 3, column 3"),
        ("", "not valid JSON"),
        (b'{"name": "\xff"}', "not valid JSON"),
        ("[" * 100_000, "nests deeper"),
        ("[]", "should be an object"),
        (profile_text("team", chekcs=[]), "chekcs: unknown key"),
        (profile_text("team", limits={"maxArtifacts": 0}), "limits.maxArtifacts"),
        (profile_text("team", checks=[check("path.deny", severity="fatal")]), "checks.0.severity"),
        (profile_text("other"), "calls itself other"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_faulty_file_is_named_with_its_fault(content, reason, root):
    write_files(root, {TEAM: content})
    message = complaint(root, "team")
    assert TEAM in message
    assert reason in message


def test_an_unreadable_file_does_not_fall_back_to_the_built_in(root):
    (root / ".axiom/profiles/default.json").mkdir(parents=True)
    assert "default.json cannot be read" in complaint(root)


@pytest.mark.parametrize(
    ("parents", "circle"),
    [
        ({"default": "default"}, "default extends default"),
        ({"default": "strict"}, "strict extends default extends strict"),
        ({"default": "a", "a": "b", "b": "a"}, "a extends b extends a"),
    ],
)
def test_a_cycle_is_spelled_out(parents, circle, root):
    for name, parent in parents.items():
        write_profile(root, name, extends=parent)
    assert f"circle: {circle}." in complaint(root)


def test_a_missing_parent_names_its_child(root):
    write_profile(root, "team", extends="base")
    write_profile(root, "base", extends="gone")
    assert "base extends gone, which does not exist" in complaint(root, "team")


@pytest.mark.parametrize("name", ["nope", "", "../team", "default\n"])
def test_an_unknown_name_lists_the_built_ins(name, root):
    write_files(root, {".axiom/team.json": profile_text("team")})
    assert "default, strict, permissive" in complaint(root, name)


@pytest.mark.parametrize("config", [{}, {"checks": {}}, {"version": 3, "gate": {"deny": []}}])
def test_a_config_without_checks_leaves_the_default(config, root):
    write_config(root, **config)
    assert load_floor(Tree(root)).name == "default"


@pytest.mark.parametrize("name", [None, "default", "axiom"])
def test_a_section_with_checks_stands_alone(name, root):
    write_config(root, checks={"checks": [NO_VENDOR]})
    assert check_ids(root, name) == ["vendor"]


def test_a_section_that_only_adjusts_extends_the_default(root):
    default_ids = check_ids(root)
    write_config(root, checks={"limits": {"maxArtifacts": 3}})
    assert check_ids(root) == default_ids
    assert load_floor(Tree(root)).limits.max_artifacts == 3


def test_config_layers_merge_by_id_and_key(root):
    shared = '{"checks": {"limits": {"maxArtifacts": 3, "maxBlobBytes": 9}, "checks": %s}}'
    no_deletes = '[{"id": "keep", "predicate": "manifest.noDeletes", "params": null}]'
    write_files(root, {"policy/shared.json": shared % no_deletes})
    own = {"checks": [NO_VENDOR, NO_DELETES | {"id": "keep"}], "limits": {"maxArtifacts": 7}}
    write_config(root, extends=["axiom:permissive", "../policy/shared.json"], checks=own)
    assert check_ids(root) == ["path.reservedNames", "keep", "vendor", "self.protect"]
    assert load_floor(Tree(root)).limits.to_wire() == {"maxArtifacts": 7, "maxBlobBytes": 9}


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"checks": {"chekcs": []}}, "checks.chekcs: unknown key"),
        ({"checks": {"extends": "gone"}}, "axiom extends gone"),
        ({"extends": ["./axiom.json"]}, "circle"),
        ({"extends": ["./gone.json"]}, "is not at .axiom/gone.json"),
        ({"extends": ["../../outside.json"]}, "inside the project"),
        ({"extends": ["axiom:lax"]}, "no preset"),
        ({"extends": ["@team/policy"]}, "npm pack"),
    ],
)
def test_a_faulty_config_never_falls_back_to_the_default(config, reason, root):
    write_config(root, **config)
    assert reason in complaint(root)


def test_a_newer_config_asks_for_an_upgrade(root):
    write_config(root, version=4, checks=["another shape"])
    assert "Upgrade" in complaint(root, code=Code.PROFILE_VERSION)


def test_a_named_profile_works_beside_a_faulty_config(root):
    write_files(root, {".axiom/axiom.json": "{"})
    assert check_ids(root, "permissive") == ["path.reservedNames"]
