import json

import pytest

from axiom_tui.engine.checks import inputs
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import Code
from axiom_tui.model.report import CheckReport
from axiom_tui.store import layout
from axiom_tui.store.store import Store
from tests.support.checks import AWS_KEY, check, codes, found, report_on, seal, write_profile
from tests.support.projects import write_files

HARMLESS = {"notes.txt": "hello\n"}
STORED_NOTES = layout.cas(sha256_hex(b"hello\n"))


def with_manifest(bundle, **changes):
    manifest = bundle.manifest.model_copy(update=changes)
    return bundle.model_copy(update={"manifest": manifest, "manifest_digest": manifest.digest()})


def snapshot(root):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [root, *root.rglob("*")]
    }


def package_with(dependencies):
    return json.dumps({"dependencies": {f"p{number}": "1" for number in range(dependencies)}})


@pytest.mark.parametrize("present", [{}, {"uv.lock": "old", STORED_NOTES: "hello\n"}])
def test_checking_writes_nothing(present, root):
    write_files(root, present)
    bundle = seal(root, HARMLESS | {"uv.lock": "new"}, storage="cas", profile="strict")
    before = snapshot(root)
    run_checks(bundle, Store(root))
    assert snapshot(root) == before


def test_a_report_is_a_valid_axiom_document(root):
    report = report_on(root, {"app.py": AWS_KEY})
    assert CheckReport.from_json(report.to_json(), Code.INVALID_INPUT, "The report") == report
    assert [(each.name, each.status) for each in report.providers] == [
        ("manifest", "ok"),
        ("content", "ok"),
        ("manifest.sizes", "ok"),
        ("repo", "ok"),
        ("guard", "skipped"),
    ]


@pytest.mark.parametrize("stored", [{}, {STORED_NOTES: "jello\n"}], ids=["missing", "corrupt"])
@pytest.mark.parametrize(
    ("floor", "reporter"),
    [
        ("default", "content.noSecrets"),
        ("permissive", "manifest.sizes"),
        ("mild", "content.noSecrets"),
    ],
)
def test_unreadable_content_is_never_a_pass(stored, floor, reporter, root):
    write_profile(root, "mild", checks=[check("content.noSecrets", severity="info")])
    write_files(root, stored)
    report = report_on(root, HARMLESS, floor=floor, storage="cas")
    assert report.verdict == "error"
    assert codes(report) == [(f"{reporter}.unreadable", Code.BLOB_MISSING)]


def test_content_in_the_cas_is_scanned(root):
    write_files(root, {layout.cas(sha256_hex(AWS_KEY.encode())): AWS_KEY})
    report = report_on(root, {"app.py": AWS_KEY}, storage="cas")
    assert found(report) == [("content.noSecrets.awsKey", "app.py")]


def test_what_the_caller_has_read_is_not_read_again(root):
    bundle = seal(root, HARMLESS, storage="cas")
    write_files(root, {"notes.txt": "written since"})
    contents, tree = {"notes.txt": b"hello\n"}, {"notes.txt": None}
    report = run_checks(bundle, Store(root), contents=contents, tree=tree)
    assert report.verdict == "pass"
    assert report.pre_image == "verified"


@pytest.mark.parametrize(
    "disturb",
    [
        lambda path: path.write_text("x"),
        lambda path: path.mkdir(),
        lambda path: path.symlink_to("x"),
    ],
    ids=["file", "folder", "link"],
)
def test_something_new_at_a_target_is_drift(disturb, root):
    bundle = seal(root, HARMLESS)
    disturb(root / "notes.txt")
    report = run_checks(bundle, Store(root))
    assert report.verdict == "error"
    assert report.pre_image == "drifted"
    assert codes(report) == [("manifest.preImage", Code.PREIMAGE_CHANGED)]


@pytest.mark.parametrize("kept", [0, 1])
def test_an_incomplete_pre_image_is_unverified(kept, root):
    bundle = seal(root, {"a": "", "b": ""})
    partial = with_manifest(bundle, pre_image=bundle.manifest.pre_image[:kept] or None)
    report = run_checks(partial, Store(root))
    assert report.verdict == "pass"
    assert report.pre_image == "unverified"


@pytest.mark.parametrize(("size", "code"), [(1, Code.SIZE_MISMATCH), (None, Code.INVALID_MANIFEST)])
def test_a_false_or_absent_size_is_an_error(size, code, root):
    bundle = seal(root, HARMLESS)
    artifact = bundle.manifest.artifacts[0].model_copy(update={"bytes": size})
    report = run_checks(with_manifest(bundle, artifacts=[artifact]), Store(root))
    assert codes(report) == [("manifest.sizes", code)]


@pytest.mark.parametrize("limits", [{"maxArtifacts": 1}, {"maxTotalBytes": 3}])
def test_a_profiles_limits_hold_without_a_check(limits, root):
    write_profile(root, "small", limits=limits)
    report = report_on(root, {"a": "12", "b": "34"}, floor="small")
    assert codes(report) == [("manifest.sizes", Code.BUNDLE_TOO_LARGE)]


@pytest.mark.parametrize(
    "faulty",
    [
        check("path.deny", "mine", "info", globs=[]),
        check("path.deny", "mine", "info", globs="src/**"),
        check("path.deny", "mine", "info", globs=["+(" * 40 + "a" + ")" * 40]),
        check("content.noSecrets", "mine", "info", allowPaths=["!a"]),
        check("path.allow", "mine", "info", globs=[]),
        check("content.maxBytes", "mine", "info"),
        check("deps.deny", "mine", "info", packages=[]),
        check("manifest.maxArtifacts", "mine", "info", max=True),
        check("manifest.noDeletes", "mine", "info", typo=1),
    ],
)
def test_bad_params_are_an_error_whatever_the_severity(faulty, root):
    report = report_on(root, HARMLESS, checks=[faulty])
    assert report.verdict == "error"
    assert codes(report) == [("mine", Code.PREDICATE_PARAMS)]


def test_running_out_of_time_is_an_error(root, monkeypatch):
    monkeypatch.setattr(inputs, "TIME_LIMIT_SECONDS", -1)
    report = report_on(root, HARMLESS, floor="permissive")
    assert codes(report) == [("path.reservedNames", Code.PROVIDER_FAILED)]


@pytest.mark.parametrize(
    "path", [".git/hooks/pre-commit", ".AXIOM/Axiom.json", "pkg/.axiom/profiles/default.json"]
)
def test_the_gate_protects_its_own_files(path, root):
    assert found(report_on(root, {path: "{}"})) == [("path.deny", path)]


def test_a_protected_file_may_be_created_but_not_replaced_or_deleted(root):
    write_files(root, {".env": "a", "sub/Cargo.LOCK": "b"})
    report = report_on(root, {".env": None, "sub/Cargo.LOCK": "c", "new.lock": "d"})
    assert found(report) == [
        ("repo.noOverwriteOf", ".env"),
        ("repo.noOverwriteOf", "sub/Cargo.LOCK"),
    ]


def test_secrets_can_be_allowed_by_path_or_pattern(root):
    lenient = check("content.noSecrets", allowPaths=["tests/**"], disable=["slackToken"])
    write_profile(root, "team", checks=[lenient])
    files = {"tests/a.py": AWS_KEY, "b.py": AWS_KEY, "c.py": "xoxb" + "-1"}
    assert found(report_on(root, files, floor="team")) == [("content.noSecrets.awsKey", "b.py")]


@pytest.mark.parametrize(
    ("package", "verdict"),
    [
        (package_with(50), "pass"),
        (package_with(51), "fail"),
        ("\ufeff" + package_with(51), "fail"),
        (package_with(51)[:-1] + ', "size": ' + "9" * 5000 + "}", "fail"),
        (package_with(51)[:-1] + ', "peerDependencies": 3}', "fail"),
        ("[1]", "pass"),
        ("not JSON", "pass"),
    ],
    ids=["at-limit", "over", "bom", "huge-number", "odd-section", "array", "text"],
)
def test_dependencies_are_counted_as_npm_would(package, verdict, root):
    assert report_on(root, {"web/package.json": package}, floor="strict").verdict == verdict


def test_deep_nesting_cannot_hide_dependencies(root):
    package = package_with(51)[:-1] + ', "x": ' + "[" * 100_000 + "]" * 100_000 + "}"
    report = report_on(root, {"package.json": package}, floor="strict")
    assert codes(report) == [("deps.max", Code.PROVIDER_FAILED)]
    assert "package.json nests too deeply" in report.findings[0].message
