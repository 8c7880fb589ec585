"""REFs, plan files and command lines, good and bad."""

import json

import pytest

from axiom_tui.cli.main import run
from axiom_tui.review.state import refs
from tests.support.axiom_server import BUSY, bundle_file, compiled
from tests.support.cli import apply, states
from tests.support.projects import plan_document

DISCOUNT = BUSY["add-discount"]


def test_every_form_of_ref_names_the_same_plan(cli, busy):
    forms = [DISCOUNT, DISCOUNT[7:], DISCOUNT[:11], "26", "26B9", bundle_file(busy, DISCOUNT)]

    found = {cli(busy, "check", form, "--json").json["manifestDigest"] for form in forms}

    assert found == {DISCOUNT}


def test_a_bundle_file_from_elsewhere_is_applied_and_stored(cli, root, tmp_path):
    bundle, file = compiled(root, "add", {"a": "1"}), tmp_path / "bundle.json"
    file.write_bytes(bundle.to_json())
    assert cli(root, "apply", file, "--dry-run").code == 0
    assert list(root.iterdir()) == []

    assert cli(root, "apply", file, "--confirm", bundle.manifest_digest).code == 0

    assert states(cli, root) == {"add": "applied"}


def test_a_bundle_file_with_other_bytes_than_it_claims_is_refused(cli, busy, tmp_path):
    file = tmp_path / "bundle.json"
    file.write_text(bundle_file(busy, DISCOUNT).read_text().replace("echo report", "echo tamper"))

    answer = cli(busy, "apply", file, "--confirm", DISCOUNT, "--json")

    assert answer.refusal == (2, "ERR_DIGEST_MISMATCH")
    assert not (busy / "bin").exists()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["frobnicate"], "ERR_USAGE"),
        (["list", "--nope"], "ERR_USAGE"),
        (["show"], "ERR_USAGE"),
        (["show", "6"], "ERR_USAGE"),
        (["show", "ffff"], "ERR_NOT_FOUND"),
        (["show", ""], "ERR_NOT_FOUND"),
        (["show", "x" * 5000], "ERR_NOT_FOUND"),
        (["show", __file__], "ERR_INVALID_MANIFEST"),
        (["reject", DISCOUNT], "ERR_USAGE"),
        (["reject", DISCOUNT, "-m", " "], "ERR_USAGE"),
        (["dismiss"], "ERR_USAGE"),
        (["dismiss", DISCOUNT, "--stale"], "ERR_USAGE"),
        (["rollback", DISCOUNT, "--dry-run"], "ERR_NOT_FOUND"),
        (["check", DISCOUNT, "--profile", "nope"], "ERR_INVALID_PROFILE"),
        (["apply", DISCOUNT, "--confirm", DISCOUNT, "--profile", "nope"], "ERR_INVALID_PROFILE"),
        (["compile", "no-such-plan.json"], "ERR_USAGE"),
        (["compile", "-"], "ERR_INVALID_PLAN"),
        (["log", "-n", "0"], "ERR_USAGE"),
        (["list", "--root", __file__], "ERR_ROOT_NOT_DIR"),
        (["list", "--root", ""], "ERR_ROOT_REQUIRED"),
    ],
)
def test_bad_input_is_exit_2_with_one_line_or_one_document(cli, busy, arguments, code):
    assert cli(busy, *arguments, "--json").refusal == (2, code)

    answer = cli(busy, *arguments)

    assert answer.code == 2
    assert answer.out == ""
    assert answer.err.count("\n") == 1
    assert code in answer.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_plan_has_one_digest_however_it_is_encoded_or_passed(cli, root, tmp_path, encoding):
    files = {"grüße.txt": "1"}
    text = json.dumps(plan_document(root, "add", files), indent=2, ensure_ascii=False)
    file = tmp_path / "plan.json"
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))

    from_file = cli(root, "compile", file, "--json").json
    from_stdin = cli(root, "compile", "-", "--json", stdin=file.read_bytes()).json

    assert from_file == from_stdin == compiled(root, "add", files).to_wire()
    assert states(cli, root) == {"add": "pending"}


@pytest.mark.parametrize("data", [b"\xff\xfe\x00", b"\x80", b"[]", b"{", b"[" * 100_000])
def test_a_broken_plan_leaves_nothing_behind(cli, root, data):
    assert cli(root, "compile", "-", "--json", stdin=data).refusal == (2, "ERR_INVALID_PLAN")
    assert list(root.iterdir()) == []


def test_reading_a_plan_stops_at_the_limit(cli, root, monkeypatch):
    monkeypatch.setattr(refs, "MAX_DOCUMENT_BYTES", 100)

    answer = cli(root, "compile", "-", "--json", stdin=b" " * 101)

    assert answer.refusal == (2, "ERR_BUNDLE_TOO_LARGE")


def test_compile_can_use_the_cas_and_supersede(cli, root):
    for name in ("first", "second"):
        plan = json.dumps(plan_document(root, name, {"a": name})).encode()
        options = ["--store", "cas", "--agent", "ax\udcff", "--run", "1", "--json"]
        bundle = cli(root, "compile", "-", *options, stdin=plan).json

    assert bundle["blobs"] == {}
    assert states(cli, root) == {"first": "superseded", "second": "pending"}
    assert apply(cli, root, bundle["manifestDigest"]).code == 0
    assert (root / "a").read_text() == "second"


def test_the_root_is_the_nearest_enclosing_project(busy, capsys, monkeypatch):
    monkeypatch.chdir(busy / "src/rates")

    assert run(["status", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["root"] == str(busy)


@pytest.mark.parametrize("command", [[], ["demo"]])
def test_the_app_needs_a_terminal(cli, root, command):
    answer = cli(root, *command)

    assert answer.code == 2
    assert "needs a terminal" in answer.err


@pytest.mark.parametrize("arguments", [["--help"], ["apply", "-h"], ["--version"]])
def test_help_and_version_succeed(cli, root, arguments):
    answer = cli(root, *arguments)

    assert answer.code == 0
    assert "axiom-tui" in answer.out
