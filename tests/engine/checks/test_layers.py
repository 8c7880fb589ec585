import hashlib
from pathlib import Path

import pytest

from axiom_tui.engine.checks.config import layer_warnings
from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.checks.layers.stack import gate_of, load_layers
from axiom_tui.engine.checks.rules.files import content_breaches, path_breaches
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.watch.changes import policy_stat_keys
from axiom_tui.store.fs.tree import Tree
from tests.support.policies import layer_file, write_gate, write_json, write_layer
from tests.support.projects import write_files

KINDS = ["project", "user", "organisation"]


def denying(check_id, glob):
    return {"id": check_id, "predicate": "path.deny", "params": {"globs": [glob]}}


def checks(root, name=None, fallback="review"):
    return {each.id: each for each in load_floor(Tree(root), name, fallback).checks}


def codes(root, path):
    return [each.code for each in path_breaches(gate_of(root), [path])]


def fault(root, code=Code.INVALID_PROFILE):
    with pytest.raises(AxiomError) as raised:
        load_floor(Tree(root))
    assert raised.value.code == code
    return raised.value.message


def install(root, name, document, file="axiom-pack.json", **about):
    write_json(root / "node_modules" / name / "package.json", about)
    return write_json(root / "node_modules" / name / file, document)


def test_without_a_gate_section_there_is_no_gate(root):
    write_layer("project", root, gate={}, checks={"extends": "strict"})
    assert gate_of(root) is None


def test_a_later_layers_check_wins_even_if_looser(root):
    for kind in KINDS:
        write_layer(kind, root, checks={"checks": [denying("all", kind), denying(kind, "x")]})
    assert list(checks(root)) == ["all", *KINDS]
    assert checks(root)["all"].params == {"globs": ["organisation"]}


@pytest.mark.parametrize(
    ("fallback", "scan"), [("review", "content.noNewSecrets"), ("default", "content.noSecrets")]
)
def test_outer_checks_add_to_the_built_in_ones(fallback, scan, root):
    write_layer("user", root, checks={"checks": [denying("mine", "x")]})
    assert {"mine", scan} <= checks(root, None, fallback).keys()


def test_a_named_profile_keeps_the_organisations_checks_and_limits(root):
    section = {"checks": [denying("path.deny", "ops/**")], "limits": {"maxArtifacts": 3}}
    write_layer("organisation", root, checks=section)
    write_layer("project", root, checks={"checks": [denying("own", "x")]})
    assert list(checks(root, "permissive")) == ["path.deny", "path.reservedNames"]
    assert checks(root, "strict")["path.deny"].params == {"globs": ["ops/**"]}
    assert checks(root, "strict")["strict.path.deny"].params == {"globs": ["**/node_modules/**"]}
    assert load_floor(Tree(root), "strict").limits.max_artifacts == 3


def test_the_strictest_gate_wins(root):
    write_gate(root, deny=["a"], maxBytes=9, mode="enforce", noSecrets=False, outside="allow")
    write_layer("user", root, gate={"deny": ["b"], "maxBytes": 99, "mode": "warn", "hard": ["x.*"]})
    write_layer("organisation", root, gate={"ask": ["c"], "noSecrets": True, "outside": "warn"})
    gate = gate_of(root)
    assert (gate.deny, gate.ask, gate.max_bytes, gate.outside) == (["a", "b"], ["c"], 9, "warn")
    assert gate.no_secrets
    assert not gate.only_warns
    assert [gate.is_hard(each) for each in ("x.y", "xy")] == [True, False]


def test_a_path_must_be_allowed_by_every_layer(root):
    write_gate(root, allow=["src/**"])
    write_layer("user", root, gate={"allow": ["**/*.py"]})
    found = [codes(root, each) for each in ("src/a.py", "src/a.c", "a.py")]
    assert found == [[], ["path.allow"], ["path.allow"]]


def test_an_exclusion_needs_every_layer_and_never_covers_a_key(root):
    write_gate(root, pii=True, noSecretsExclude=["tests/**", "docs/**"])
    write_layer("user", root, gate={"noSecretsExclude": ["tests/**"]})
    text = b"ada@lovelace.org AKIA" + b"Q7RZ4M2XK9WTB5NH"

    def found(path):
        return {
            each.code.split(".")[-1] for each in content_breaches(gate_of(root), path, text, b"")
        }

    assert (found("tests/a"), found("docs/a")) == ({"awsKey"}, {"awsKey", "email"})


def test_a_gate_without_deny_has_the_built_in_list(root):
    write_gate(root, ask=["x"])
    assert codes(root, ".env") == ["path.deny"]
    write_gate(root, deny=[])
    assert codes(root, ".env") == []


def test_a_lock_voids_the_key_in_weaker_layers_and_says_so(root):
    write_gate(root, mode="warn", deny=["a"], commands={"deny": [{"argv": ["x"], "reason": "No."}]})
    write_layer("organisation", root, gate={"locked": ["mode"]})
    gate = gate_of(root)
    assert (gate.only_warns, gate.deny, len(gate.command_rules)) == (False, ["a"], 1)
    assert "gate.mode has no effect" in load_layers(root).warnings[0]


def test_the_older_file_counts_only_without_a_gate_section(root):
    write_json(root / ".axiom/gate-profile.json", {"version": 3, "deny": ["old"]})
    write_json(Path.home() / ".axiom/gate-profile.json", {"deny": ["home"]})
    write_json(layer_file("organisation", root), {"version": 3, "deny": ["flat"]})
    assert gate_of(root).deny == ["old", "home", "flat"]
    write_gate(root, deny=["new"])
    assert gate_of(root).deny == ["new", "home", "flat"]
    assert "gate-profile.json has no effect" in load_layers(root).warnings[0]


def test_a_nested_root_inherits_only_the_gate(root):
    write_layer("project", root, gate={"deny": ["a"]}, checks={"checks": [denying("top", "x")]})
    write_files(root, {".git/HEAD": "", "sub/inner/file": ""})
    assert gate_of(root / "sub/inner").deny == ["a"]
    assert "top" not in checks(root / "sub/inner")


def test_a_worktree_inherits_from_its_main_clone(root, tmp_path):
    write_gate(root, deny=["a"])
    write_files(root, {".git/worktrees/w/HEAD": "", ".git/worktrees/w/commondir": "../..\n"})
    write_files(tmp_path, {"linked/.git": f"gitdir: {root}/.git/worktrees/w\n"})
    assert [each.kind for each in load_layers(tmp_path / "linked").in_force] == ["inherited"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "text", ["{", "[]", '{"gate": {"deny": "a"}}', '{"gate": {"ask": ["!a"]}}']
)
def test_a_faulty_layer_fails_closed_and_is_named(kind, text, root):
    file = write_layer(kind, root)
    file.write_text(text)
    assert (".axiom/axiom.json" if kind == "project" else str(file)) in fault(root)


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("gone")])
def test_a_layer_that_is_no_file_fails_closed(make, root):
    file = write_layer("organisation", root)
    file.unlink()
    make(file)
    assert f"{file} cannot be read" in fault(root)


def test_a_bom_and_crlf_do_no_harm(root):
    write_layer("user", root).write_bytes(b'\xef\xbb\xbf{\r\n"gate": {"deny": ["a"]}\r\n}\r\n')
    assert gate_of(root).deny == ["a"]


def test_versions_that_we_do_not_read_are_refused(root):
    write_layer("organisation", root, gate={"minAxiomVersion": "4.0.0"})
    assert gate_of(root)
    write_layer("organisation", root, gate={"minAxiomVersion": "4.0.1"})
    assert "requires AXIOM 4.0.1" in fault(root, Code.PROFILE_VERSION)
    write_json(layer_file("organisation", root), {"version": 4, "deny": 1})
    assert "newer than version 3" in fault(root, Code.PROFILE_VERSION)


def test_what_has_no_effect_is_a_warning_in_every_report(root):
    gate = {"denny": [], "mode": "banana", "sessions": {"trackReads": True}, "commands": {"pak": 1}}
    write_layer("project", root, **{"$schema": "x", "gates": {}, "gate": gate})
    said = " ".join(each.message for each in layer_warnings(Tree(root)))
    for part in ("key gates ", "gate.denny", "gate.commands.pak", "read as enforce", ": sessions."):
        assert part in said
    assert "$schema" not in said


def test_extends_adds_to_the_lists_and_replaces_the_rest(root):
    write_json(root / "policy/base.json", {"gate": {"deny": ["base"], "maxBytes": 5}})
    extends = ["axiom:strict", "../policy/base.json"]
    write_layer("project", root, extends=extends, gate={"deny": ["own"], "maxBytes": 50})
    gate = gate_of(root)
    assert gate.deny[-3:] == [".github/workflows/**", "base", "own"]
    assert (gate.max_bytes, gate.pii, gate.packs) == (50, True, ["house"])


def test_an_extended_file_is_judged_by_its_real_path(root, tmp_path):
    outside = write_json(tmp_path / "elsewhere.json", {"gate": {"deny": ["a"]}})
    write_layer("project", root, extends=["../link.json"])
    (root / "link.json").symlink_to(outside)
    assert "not inside the project" in fault(root)
    shared = write_json(Path.home() / ".axiom/shared.json", {"gate": {"deny": ["b"]}})
    write_layer("project", root, extends=[str(shared)])
    organisation = write_layer("organisation", root, extends=["./more.json"])
    write_json(organisation.parent / "more.json", {"gate": {"deny": ["c"]}})
    assert gate_of(root).deny == ["b", "c"]


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"file": "rules.json", "axiomPack": "rules.json"},
        {"file": "dist/p.json", "exports": {"./axiom-pack.json": "./dist/p.json"}},
    ],
)
def test_an_installed_pack_is_read(layout, root):
    write_layer("project", root, extends=["@codai/pack"])
    assert "not installed" in fault(root)
    install(root, "@codai/pack", {"gate": {"deny": ["a"]}}, **layout)
    assert gate_of(root).deny == ["a"]


def test_only_the_top_file_can_admit_other_packs(root):
    install(root, "team", {"gate": {"deny": ["a"]}})
    install(root, "@codai/pack", {"allowNpmPacks": True, "extends": ["team"]})
    write_layer("project", root, extends=["@codai/pack"])
    assert "allowNpmPacks" in fault(root)
    write_layer("project", root, extends=["@codai/pack"], allowNpmPacks=True)
    assert gate_of(root).deny == ["a"]


def test_a_pack_stays_in_its_package_and_matches_its_pin(root):
    file = install(root, "@codai/pack", {"gate": {"deny": ["a"]}})
    pin = hashlib.sha256(file.read_bytes()).hexdigest()
    write_layer("project", root, extends=["@codai/pack", f"@codai/pack@sha256:{pin}"])
    assert gate_of(root).deny == ["a"]
    write_json(file, {})
    assert "now has the hash" in fault(root)
    install(root, "@codai/other", {}, file="../x.json", axiomPack="../x.json")
    write_layer("project", root, extends=["@codai/other"])
    assert "outside its own package" in fault(root)


def test_a_change_to_any_layer_or_extended_file_is_noticed(root):
    steps = [
        lambda: write_layer("organisation", root),
        lambda: write_layer("user", root),
        lambda: write_layer("project", root, extends=["../base.json"]),
        lambda: write_json(root / "base.json", {}),
        lambda: write_json(root / "base.json", {"gate": {"pii": True}}),
    ]
    for step in steps:
        before = policy_stat_keys(Tree(root))
        assert policy_stat_keys(Tree(root)) == before
        step()
        assert policy_stat_keys(Tree(root)) != before


def test_a_rule_that_does_less_than_it_seems_to_is_pointed_out(root):
    write_layer("project", root, checks={"extends": "strict"}, gate={"mode": "warn"})
    write_layer("user", root, checks={"extends": "review"}, gate={"deny": ["infra/", "src/**"]})
    glob, profile, mode = load_layers(root).warnings
    assert "infra/ in gate.deny matches no file" in glob
    assert "takes the place of strict in .axiom/axiom.json" in profile
    assert f"The gate of {layer_file('user', root)} only warns" in mode
