"""What the gate keeps or prints tells nobody more than the files themselves would."""

import json
import stat

import pytest

from axiom_tui import Gate, Write
from axiom_tui.model.digests import sha256_hex
from tests.support.cli import apply, roll_back
from tests.support.projects import sealed, write_files
from tests.support.writes import make_repository, write_changes

SECRET = b"only for its owner"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
KEY_LINES = [f"MIIEowIBAAKCAQEA{number}{'x7Kq' * 12}" for number in range(12)]


def readable_by_others(folder):
    for path in folder.iterdir():
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode) and mode & 0o011:
            yield from readable_by_others(path)
        elif stat.S_ISREG(mode) and mode & 0o044:
            yield path


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(("path", "private"), [("local.cfg", "local.cfg"), ("own/f.cfg", "own")])
def test_nothing_of_a_private_file_can_be_read_by_others(cli, root, path, private, has_git):
    if has_git:
        make_repository(root)
    versions = [SECRET + b" 1\n", SECRET + b" 2\n", SECRET + b" 3\n" * 150_000]
    write_files(root, {path: versions[0]})
    (root / private).chmod(0o700 if private == "own" else 0o600)

    def leaks():
        signs = [SECRET, *(sha256_hex(version).encode() for version in versions)]
        files = readable_by_others(root)
        return [file for file in files if any(sign in file.read_bytes() for sign in signs)]

    with Gate(root) as gate:
        edit = Write(path, versions[2].decode())
        refused = gate.edit(
            1, "Too large for a bundle", [edit], review=True, timeout=0
        ).manifest_digest
    assert cli(root, "reject", refused, "-m", "No").code == 0
    digest = sealed(root, "taken", {path: versions[1]}).manifest_digest
    assert apply(cli, root, digest).code == 0
    assert leaks() == []
    assert roll_back(cli, root, digest).code == 0
    assert leaks() == []


def test_a_report_shows_no_line_of_a_key_whose_header_is_out_of_sight(cli, root):
    key = "\n".join(
        ["-----BEGIN RSA PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]
    )
    write_files(root, {"deploy.txt": f"{key}\nhost = a\n"})
    write_changes(root, {"deploy.txt": f"{key}\nhost = b\n".encode()})
    report = cli(root, "log", "--format", "markdown").out
    assert "host = b" in report
    assert "x7Kq" not in report


@pytest.mark.parametrize("form", ["", "--json", "--format=jsonl", "--format=markdown"])
def test_the_log_leaves_out_a_token_in_an_intent_or_a_reason(cli, root, form):
    digest = sealed(root, "call", {"a.txt": "a\n"}, intent=f"Call with {TOKEN}").manifest_digest
    assert apply(cli, root, digest, "-m", f"Checked {TOKEN}").code == 0
    printed = cli(root, "log", *form.split()).out
    assert "Call with" in printed
    assert TOKEN not in printed


def test_a_findings_match_confirms_no_guess(cli, tmp_path):
    matches = []
    for name in ("theirs", "guessed"):
        (root := tmp_path / name).mkdir()
        digest = sealed(root, "db", {"db.py": "db_pwd = 'three plain words'\n"}).manifest_digest
        (finding,) = json.loads(cli(root, "check", digest, "--json", "--profile=default").out)[
            "findings"
        ]
        matches.append(finding["facts"]["match"])
    assert matches[0] != matches[1]
