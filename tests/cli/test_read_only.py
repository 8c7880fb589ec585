"""Reading changes nothing, and one damaged file hides nothing else."""

import json

import pytest

from tests.support.axiom_server import BUSY, bundle_file, journal_file
from tests.support.cli import apply, states
from tests.support.projects import files_of, recorded_plans

DISCOUNT = BUSY["add-discount"]


def footprint(root):
    files = files_of(root, skip=[".axiom/review"])
    times = {path: (root / path).stat().st_mtime_ns for path in files}
    names = {path for path in root.rglob("*") if "review" not in path.relative_to(root).parts}
    return files, times, names


@pytest.mark.parametrize("name", ["busy", "crashed"])
def test_looking_changes_no_file_of_axiom_or_the_user(cli, request, name):
    root = request.getfixturevalue(name)
    before = footprint(root)
    readers = [["list"], ["log"], ["status"], ["verify"]]
    for plan in recorded_plans(name).values():
        digest = plan["manifestDigest"]
        readers += [["show", digest], ["check", digest]]
        readers += [["apply", digest, "--dry-run"], ["rollback", digest, "--dry-run"]]

    for reader in readers:
        assert "ERR_INTERNAL" not in cli(root, *reader).err

    assert footprint(root) == before


@pytest.mark.parametrize("command", ["list", "log", "status", "verify", "recover"])
def test_a_project_without_a_store_gets_none(cli, root, command):
    assert cli(root, command).code == 0
    assert list(root.iterdir()) == []


def test_the_documents_have_their_fields(cli, busy):
    summary = {"manifestDigest", "name", "state", "sealedAt", "agent", "paths", "problem"}
    details = {"intent", "report", "signals", "obstacle", "files", "diff", "decisions"}
    details |= {"comments", "briefing", "supersededBy", "verifyRun"}
    details |= {"turns", "commands", "notKept", "leftOut", "signers"}
    status = cli(busy, "status", "--json").json
    report = cli(busy, "check", DISCOUNT, "--json").json
    log = cli(busy, "log", "--json").json

    summary |= {"title", "session", "turn", "workspace", "agentWorks", "pr"}
    assert cli(busy, "list", "--json").json["plans"][0].keys() == summary | {"verdict"}
    assert cli(busy, "show", DISCOUNT, "--json").json.keys() == summary | details
    assert report["kind"] == "CheckReport"
    assert report["verdict"] == "pass"
    assert status["waiting"] == 6
    assert status["lock"] is None
    assert status["chain"]["entries"] == 6
    assert [entry["seq"] for entry in log["entries"]] == [6, 5, 4, 3, 2, 1]
    assert cli(busy, "verify", "--json").json["ok"] is True


@pytest.mark.parametrize(
    ("file_of", "name", "damage"),
    [
        (bundle_file, "rootless", b'{"manifest": \xff'),
        (bundle_file, "rootless", b"{}"),
        (journal_file, "more-workers", b""),
    ],
)
def test_a_corrupt_document_shows_as_invalid_beside_the_rest(cli, busy, file_of, name, damage):
    before = states(cli, busy)
    file = file_of(busy, BUSY[name])
    file.write_bytes(damage)

    assert states(cli, busy) == before | {name: "invalid"}
    assert cli(busy, "status", "--json").json["invalid"] == [BUSY[name]]
    assert len(cli(busy, "log", "--json").json["entries"]) == 6
    answer = cli(busy, "verify", "--json")
    assert answer.code == 1
    assert [busy / problem["path"] for problem in answer.json["problems"]] == [file]
    assert apply(cli, busy, BUSY[name]).code != 0
    assert apply(cli, busy, DISCOUNT).code == 0
    assert cli(busy, "dismiss", BUSY[name]).code == 0
    assert states(cli, busy)[name] == "dismissed"


def test_a_corrupt_chain_line_shows_among_the_others(cli, busy):
    before = states(cli, busy)
    chain = busy / ".axiom/journal/chain.jsonl"
    lines = chain.read_bytes().splitlines(keepends=True)
    chain.write_bytes(b"".join([*lines[:4], b"garbage\n", *lines[5:]]))

    entries = cli(busy, "log", "--json").json["entries"]

    assert [entry["event"] for entry in entries] == ["rolled-back", *["applied"] * 5]
    assert [entry["chainLine"] for entry in entries if entry["fault"]] == [5]
    assert "past writes is damaged" in cli(busy, "log").out
    assert cli(busy, "verify", "--json").json["chain"]["firstBad"]["seq"] == 5
    assert states(cli, busy) == before
    assert apply(cli, busy, DISCOUNT).code == 0
    assert cli(busy, "log", "--json").json["entries"][0]["name"] == "add-discount"


def test_a_time_at_the_edge_of_the_calendar_hides_no_history(cli, busy):
    chain = busy / ".axiom/journal/chain.jsonl"
    at = json.loads(chain.read_text().splitlines()[0])["at"]
    chain.write_text(chain.read_text().replace(at, "0001-01-01T00:00:00.000Z", 1))

    answer = cli(busy, "log")

    assert answer.code == 0
    assert "more-workers" in answer.out


def test_verify_notices_a_chain_cut_short_and_a_lost_copy(cli, busy):
    chain = busy / ".axiom/journal/chain.jsonl"
    earlier = chain.read_bytes()
    apply(cli, busy, DISCOUNT)
    chain.write_bytes(earlier)
    next(path for path in (busy / ".axiom/review/copies").rglob("*") if path.is_file()).unlink()

    answer = cli(busy, "verify", "--json")

    assert answer.code == 1
    assert len(answer.json["problems"]) == 2


def test_a_chain_line_that_was_never_seen_whole_shows_as_corrupt(cli, busy):
    chain = busy / ".axiom/journal/chain.jsonl"
    lines = chain.read_bytes().splitlines(keepends=True)
    chain.write_bytes(b"".join([*lines[:4], b"garbage\n", *lines[5:]]))
    entries = cli(busy, "log", "--json").json["entries"]
    assert [entry["event"] for entry in entries] == ["rolled-back", "corrupt", *["applied"] * 4]
