"""The commands that decide and write, mostly on roots that AXIOM's engine left."""

import hashlib
import json

import pytest

from tests.support.axiom_server import BUSY, axiom_applies, axiom_stores, bundle_file, compiled
from tests.support.cli import apply, roll_back, states
from tests.support.projects import files_of, recorded_plans, sealed, write_files

DISCOUNT = BUSY["add-discount"]


def chain_lines(root):
    return (root / ".axiom/journal/chain.jsonl").read_bytes().splitlines()


def test_every_plan_has_the_state_that_axiom_recorded(cli, busy):
    recorded = {name: plan["state"] for name, plan in recorded_plans("busy").items()}

    assert states(cli, busy) == recorded


def test_apply_writes_exact_bytes_and_modes_and_extends_the_chain(cli, busy):
    bundle = json.loads(bundle_file(busy, DISCOUNT).read_text())
    expected, chain = files_of(busy), chain_lines(busy)
    for artifact in bundle["manifest"]["artifacts"]:
        blob = bundle["blobs"]["sha256:" + artifact["digest"]["sha256"]]
        expected[artifact["path"]] = blob["data"].encode(), int(artifact["mode"], 8)

    answer = apply(cli, busy, DISCOUNT, "-m", "Fine.")

    assert answer.code == 0
    assert answer.json["kind"] == "ApplyResult"
    assert answer.json["status"] == "applied"
    assert files_of(busy) == expected
    *earlier, last = chain_lines(busy)
    line = json.loads(last)
    assert earlier == chain
    assert line["seq"] == 7
    assert line["manifestDigest"] == DISCOUNT
    assert line["state"] == "committed"
    assert line["prev"] == "sha256:" + hashlib.sha256(chain[-1]).hexdigest()
    (entry,) = cli(busy, "log", "-n", "1", "--json").json["entries"]
    assert entry["name"] == "add-discount"
    assert entry["decision"]["reason"] == "Fine."
    assert cli(busy, "verify").code == 0
    assert apply(cli, busy, DISCOUNT).json["status"] == "noop"


@pytest.mark.parametrize("name", ["add-discount", "add-changelog", "rootless"])
def test_a_rollback_takes_our_apply_back_exactly(cli, busy, name):
    before = files_of(busy)
    assert apply(cli, busy, BUSY[name]).code == 0
    assert files_of(busy) != before

    assert roll_back(cli, busy, BUSY[name]).json["status"] == "rolled-back"

    assert files_of(busy) == before
    assert roll_back(cli, busy, BUSY[name]).json["status"] == "noop"


def test_a_rollback_restores_what_axiom_replaced(cli, busy):
    digest = BUSY["raise-tax"]
    expected = files_of(busy) | files_of(busy / ".axiom/backup" / digest[7:])
    del expected["src/rates/eu.py"]
    preview = cli(busy, "rollback", digest[7:13], "--dry-run", "--json").json
    assert preview["status"] == "dry-run"
    assert preview["confirmDigest"] == digest
    assert "D src/rates/eu.py" in preview.pop("diff")

    answer = roll_back(cli, busy, digest)

    assert answer.code == 0
    assert answer.json == preview | {"status": "rolled-back"}
    assert files_of(busy) == expected
    assert states(cli, busy)["raise-tax"] == "rolled-back"


def test_a_rollback_over_a_hand_edit_is_refused_and_shows_the_edit(cli, busy):
    before = files_of(busy)

    assert roll_back(cli, busy, BUSY["second-note"]).refusal == (1, "ERR_PREIMAGE_CHANGED")
    preview = cli(busy, "rollback", BUSY["second-note"], "--dry-run")

    assert preview.code == 1
    assert "+third, typed by hand" in preview.out
    assert files_of(busy) == before


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("bump-lockfile", "ERR_CHECKS_FAILED"),
        ("hardcode-login", "ERR_CHECKS_FAILED"),
        ("extend-faq", "ERR_PREIMAGE_CHANGED"),
    ],
)
def test_failing_and_stale_plans_are_refused(cli, busy, name, code):
    before = files_of(busy), chain_lines(busy)

    answer = apply(cli, busy, BUSY[name])

    assert (*answer.refusal, answer.json["status"]) == (1, code, "failed")
    assert cli(busy, "apply", BUSY[name], "--dry-run", "--json").refusal == (1, code)
    as_for_a_script = (BUSY[name], "--profile", "default", "--json")
    assert cli(busy, "show", *as_for_a_script).json["obstacle"]["code"] == code
    assert cli(busy, "check", *as_for_a_script).code == 1
    assert (files_of(busy), chain_lines(busy)) == before


@pytest.mark.parametrize(
    ("command", "name"), [("apply", "add-discount"), ("rollback", "raise-tax")]
)
def test_only_the_whole_digest_confirms(cli, busy, command, name):
    digest, before = BUSY[name], files_of(busy)
    wrong = ["", "yes", "sha256:", digest[7:11], digest[:-1], digest + "0", BUSY["rootless"]]

    for options in [[], *(["--confirm", each] for each in wrong)]:
        answer = cli(busy, command, digest, "--json", *options)
        assert answer.refusal == (1, "ERR_CONFIRM_DIGEST_MISMATCH")

    assert files_of(busy) == before
    assert cli(busy, command, digest, "--confirm", digest[7:]).code == 0


def test_an_interruption_blocks_applies_until_it_is_recovered(cli, crashed):
    digest = recorded_plans("crashed")["half-done"]["manifestDigest"]
    expected = files_of(crashed) | files_of(crashed / ".axiom/backup" / digest[7:])
    other = sealed(crashed, "other", {"other.txt": "1"}).manifest_digest
    assert states(cli, crashed)["half-done"] == "interrupted"
    assert cli(crashed, "status", "--json").json["interrupted"] == [digest]
    assert apply(cli, crashed, other).refusal == (1, "ERR_ROLLBACK")

    answer = cli(crashed, "recover", "--json")

    assert answer.code == 0
    assert sorted(answer.json["recovered"][0]["restored"]) == ["README.md", "config.toml"]
    assert files_of(crashed) == expected
    assert states(cli, crashed)["half-done"] == "rolled-back"
    assert cli(crashed, "recover").out == "Nothing was interrupted.\n"
    assert apply(cli, crashed, other).code == 0


def test_recovery_keeps_an_edit_made_after_the_crash(cli, crashed):
    write_files(crashed, {"README.md": "by hand"})

    (recovered,) = cli(crashed, "recover", "--json").json["recovered"]

    assert (crashed / recovered["rescued"]["README.md"]).read_text() == "by hand"


def test_recover_never_calls_a_corrupt_interruption_nothing(cli, crashed):
    (journal,) = (crashed / ".axiom/journal").glob("*.json")
    journal.write_text("{")

    answer = cli(crashed, "recover")

    assert answer.code == 1
    assert "cannot be recovered" in answer.out


def test_one_untrusted_journal_does_not_stop_the_recovery_of_another(cli, crashed):
    bundle = compiled(crashed, "lost", {"lost.txt": "1"})
    axiom_applies(crashed, bundle, {}, phase="committing")
    bundle_file(crashed, bundle.manifest_digest).unlink()

    answer = cli(crashed, "recover", "--json")

    assert answer.code == 1
    assert len(answer.json["recovered"]) == 1
    assert answer.json["unrecoverable"][0]["manifestDigest"] == bundle.manifest_digest


def test_a_rejected_plan_is_not_applied_until_it_is_reopened(cli, busy):
    decision = cli(busy, "reject", DISCOUNT, "-m", "Too much.", "--json").json
    assert decision["action"] == "reject"
    assert decision["reason"] == "Too much."
    assert states(cli, busy)["add-discount"] == "rejected"
    assert apply(cli, busy, DISCOUNT).code == 1

    assert cli(busy, "reopen", DISCOUNT).code == 0

    assert cli(busy, "reopen", DISCOUNT, "--json").refusal == (1, "ERR_CONFLICT")
    assert apply(cli, busy, DISCOUNT).code == 0


def test_all_stale_plans_are_dismissed_at_once(cli, busy):
    write_files(busy, {"src/cart.py": "by hand"})
    before = states(cli, busy)

    assert len(cli(busy, "dismiss", "--stale", "--json").json["decisions"]) == 2

    assert states(cli, busy) == before | {"add-discount": "dismissed", "extend-faq": "dismissed"}


@pytest.mark.parametrize(
    "reader",
    [["show"], ["show", "--json"], ["apply", "--dry-run"], ["apply", "--dry-run", "--json"]],
    ids=" ".join,
)
def test_an_approval_without_pre_image_is_bound_to_the_diff_last_printed(cli, root, reader):
    write_files(root, {"a": "old\n"})
    bundle = axiom_stores(root, compiled(root, "rootless", {"a": "new\n"}, pre_image=False))
    digest = bundle.manifest_digest
    assert "-old" in cli(root, *reader, digest).out
    write_files(root, {"a": "by hand\n"})
    cli(root, "list")

    assert apply(cli, root, digest).refusal == (1, "ERR_PREIMAGE_CHANGED")
    assert (root / "a").read_text() == "by hand\n"

    assert "-by hand" in cli(root, *reader, digest).out
    assert apply(cli, root, digest).code == 0


def test_a_mode_changed_after_show_is_refused(cli, busy):
    cli(busy, "show", DISCOUNT)
    (busy / "src/cart.py").chmod(0o755)

    assert apply(cli, busy, DISCOUNT).refusal == (1, "ERR_PREIMAGE_CHANGED")


def test_the_demo_builds_a_project_that_can_be_worked_on(cli, tmp_path):
    shop = tmp_path / "shop"
    assert cli(shop, "demo", "--json").json == {"root": str(shop)}
    plans = {each["name"]: each for each in cli(shop, "list", "--json").json["plans"]}
    digests = {name: plan["manifestDigest"] for name, plan in plans.items()}

    assert plans["extend-faq"]["state"] == "stale"
    assert cli(shop, "check", digests["fix-payment-login"], "--json").json["verdict"] == "fail"
    assert roll_back(cli, shop, digests["more-workers"]).code == 0
    assert apply(cli, shop, digests["add-discounts"]).code == 0
    assert cli(shop, "verify").code == 0
    assert cli(shop, "demo", "--json").refusal == (2, "ERR_EXISTS")
