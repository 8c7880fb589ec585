"""`keygen`, `sign`, `trust` and `verify`."""

import json
import os
import stat
from pathlib import Path

import pytest

from axiom_tui.review.edit.amend import amend
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout, sessions
from axiom_tui.store.data_dir import DataDir
from tests.support.agent_turns import entry as unreviewed
from tests.support.agent_turns import recording, shell_call, works
from tests.support.checks import seal
from tests.support.cli import apply, in_a_process, states, undo
from tests.support.mcp_client import agent_in_memory
from tests.support.person import rejects, sees
from tests.support.projects import files_of, sealed, write_files
from tests.support.signing import (
    ANA,
    BEN,
    EVE,
    entry,
    require_signed,
    signed,
    trust,
    use_key,
    waits_signed,
)
from tests.support.workspaces import Run, committed, shell
from tests.support.writes import opened


@pytest.fixture(autouse=True)
def _outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AXIOM_SIGNING_KEY", raising=False)


def saved(bundle, name="bundle.json"):
    Path(name).write_bytes(bundle.to_json())
    return name


def test_from_a_new_key_to_a_verified_bundle(root, cli):
    made = cli(root, "keygen", "--out", "keys", "--name", "ci")
    key_file, keyid = Path(made.json["privateKeyFile"]), made.json["publicEntry"]["keyid"]
    assert key_file.name == f"axiom-signing-{keyid[:16]}.key"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert key_file.read_text()[24:48] not in made.out
    key_file.write_bytes(b"\xef\xbb\xbf" + key_file.read_bytes().replace(b"\n", b"\r\n"))
    bundle = seal(root, {"a.txt": "one\n"})
    file = saved(bundle)

    for _ in range(2):
        assert cli(root, "sign", file, "--key-file", key_file).json == {
            "manifestDigest": bundle.manifest_digest,
            "keyid": keyid,
            "signatures": 1,
            "out": file,
        }
    unverified = cli(root, "verify", file, "--json").json
    assert (unverified["signed"], unverified["signatures"]) == (False, None)

    entry_file = b"\xef\xbb\xbf" + made.out.replace("\n", "\r\n").encode()
    assert cli(root, "trust", "add", "-", stdin=entry_file).json == {"added": keyid, "keys": 1}
    store = {"version": 1, "keys": [made.json["publicEntry"]]}
    assert (root / layout.TRUST_KEYS).read_text() == json.dumps(store, indent=2) + "\n"
    assert cli(root, "trust", "list").json == store
    assert f"Signed by ci (key {keyid[:12]})." in cli(root, "verify", file).out

    assert cli(root, "trust", "root-id", "acme/shop").json == {"rootId": "acme/shop", "keys": 1}
    unbound = cli(root, "verify", file, "--json")
    assert (unbound.code, unbound.json["signatures"]["code"]) == (1, "ERR_SIGNATURE_INVALID")
    cli(root, "sign", file, "--key-file", key_file, "--root-id", "acme/shop", "-o", "bound.json")
    assert cli(root, "verify", "bound.json", "--json").json["signed"] is True
    assert cli(root, "trust", "root-id", "--clear").json["rootId"] is None
    assert cli(root, "trust", "remove", keyid[:12]).json == {"removed": keyid, "keys": 0}
    assert cli(root, "verify", file).code == 1


def test_bad_input_is_named_and_changes_nothing(root, cli, monkeypatch):
    file = saved(seal(root, {"a.txt": "one\n"}))
    before = Path(file).read_bytes()
    Path("ana.key").write_bytes(ANA.to_file())

    def refusal(*arguments, stdin=None):
        answer = cli(root, *arguments, "--json", stdin=json.dumps(stdin).encode())
        assert answer.code == 2
        assert ANA.to_file().decode()[24:48] not in answer.out
        return answer.refusal[1].removeprefix("ERR_")

    assert refusal("sign", file) == "NOT_FOUND"
    assert refusal("sign", file, "--key-file", ANA.to_file().decode()) == "NOT_FOUND"
    assert refusal("sign", file, "--key-file", file) == "SIGNATURE_INVALID"
    assert refusal("sign", file, "--key-file", "ana.key", "-o", "ana.key") == "USAGE"
    assert refusal("sign", file, "--root-id", "two words") == "INVALID_PROFILE"
    assert refusal("sign", file, "--keyless") == "KEYLESS_UNAVAILABLE"
    assert refusal("trust", "add", "-", stdin=entry(ANA, keyid=BEN.keyid)) == "SIGNATURE_INVALID"
    assert refusal("trust", "add", "-", stdin=[]) == "INVALID_PROFILE"
    assert refusal("trust", "add", "ana.key") == "INVALID_PROFILE"
    assert refusal("trust", "add", "absent.json") == "USAGE"
    assert refusal("trust", "remove", ANA.keyid) == "NOT_FOUND"
    assert refusal("trust", "root-id", "") == "INVALID_PROFILE"
    assert Path(file).read_bytes() == before
    assert not (root / layout.TRUST_KEYS).exists()


def test_removing_a_key_removes_it_under_every_id(root, cli):
    trust(root, entry(ANA), entry(ANA, keyid="f" * 64), entry(BEN))
    cli(root, "trust", "remove", ANA.keyid)
    assert cli(root, "trust", "list").json["keys"] == [entry(BEN)]


def test_verify_refuses_a_bundle_that_was_edited(root, cli):
    file = saved(signed(seal(root, {"a.txt": "one\n"}), ANA))
    Path(file).write_text(Path(file).read_text().replace('"name":"change"', '"name":"other"'))
    answer = cli(root, "verify", file, "--json")
    assert (answer.code, answer.json["errors"][0]["code"]) == (1, "ERR_DIGEST_MISMATCH")


def test_a_waiting_plan_is_signed_for_this_project_and_stays_signed(root, cli, monkeypatch):
    require_signed(root)
    trust(root, entry(ANA, name="Ana"), rootId="here")
    digest = sealed(root, "greet", {"a.txt": "one\n"}).manifest_digest
    assert "axiom-tui sign" in apply(cli, root, digest).json["error"]["message"]
    use_key(monkeypatch)
    assert cli(root, "sign", "greet").json["rootId"] == "here"
    sealed(root, "greet", {"a.txt": "one\n"})
    assert f"Signed by Ana (key {ANA.keyid[:12]})." in cli(root, "show", digest).out
    (root / layout.document(layout.MANIFESTS, digest)).unlink()
    assert apply(cli, root, digest).code == 0
    [signer] = cli(root, "show", digest, "--json").json["signers"]
    assert (signer["status"], signer["name"]) == ("trusted", "Ana")


def test_signatures_from_files_add_up_and_reopen_nothing(root, cli):
    require_signed(root, minSignatures=2)
    trust(root, entry(ANA), entry(BEN))
    bundle, refused = (sealed(root, name, {name: "one\n"}) for name in ("wanted", "refused"))
    rejects(root, refused.manifest_digest, "No")
    assert cli(root, "check", saved(signed(bundle, ANA))).code == 1
    assert cli(root, "check", saved(signed(bundle, BEN))).code == 0
    cli(root, "show", saved(signed(refused, ANA, BEN)))
    assert apply(cli, root, bundle.manifest_digest).code == 0
    assert states(cli, root) == {"wanted": "applied", "refused": "rejected"}


def test_an_untrusted_signature_shows_although_no_check_asks(root, cli):
    bundle = signed(sealed(root, "greet", {"a.txt": "one\n"}), EVE)
    bundle.signatures[0]["signatures"][0]["keyid"] = "\x1b[2Jci"
    shown = cli(root, "show", saved(bundle)).out
    assert "Untrusted signature: the key" in shown
    assert "\x1b" not in shown
    junk = bundle.model_copy(update={"signatures": [{"junk": n} for n in range(100)]})
    assert len(cli(root, "show", saved(junk), "--json").json["signers"]) == 3


def test_an_amended_plan_keeps_its_counter_and_needs_a_new_signature(root, cli, monkeypatch):
    require_signed(root, antiRollback=True)
    digest = sealed(root, "two", {"a.txt": "a\n", "b.txt": "b\n"}, counter=7).manifest_digest
    use_key(monkeypatch)
    cli(root, "sign", digest)
    with opened(root) as store:
        amended = amend(store, sees(root, digest), "left-out", {}, frozenset({"b.txt"}))
    assert apply(cli, root, amended).refusal == (1, "ERR_CHECKS_FAILED")
    cli(root, "sign", amended)
    assert apply(cli, root, amended).code == 0
    assert list(files_of(root)) == ["a.txt"]


@pytest.mark.processes
async def test_the_mcp_server_verifies_and_takes_a_signature_for_a_known_digest(root):
    require_signed(root)
    bundle = sealed(root, "greet", {"a.txt": "one\n"})
    async with agent_in_memory(root, autonomy="auto") as agent:
        untrusted = await agent.gets("manifest_verify", bundle=signed(bundle, EVE).to_wire())
        assert (untrusted["ok"], untrusted["signed"]) == (False, False)
        sent = signed(bundle, ANA).to_wire()
        trusted = await agent.gets("manifest_verify", bundle=sent)
        assert (trusted["signed"], trusted["signatures"]["keyids"]) == (True, [ANA.keyid])
        await agent.gets("apply", bundle=sent, confirmDigest=bundle.manifest_digest)
    assert list(files_of(root)) == ["a.txt"]


@pytest.mark.processes
def test_unreviewed_work_cannot_be_kept_but_can_be_undone(root, cli, monkeypatch):
    require_signed(root)
    works(root, "Write it", "echo one > a.txt")
    digest = unreviewed(cli, root)["manifestDigest"]
    assert "Undo it" in apply(cli, root, digest).json["error"]["message"]
    use_key(monkeypatch)
    assert cli(root, "sign", digest, "--json").refusal == (2, "ERR_UNSUPPORTED_OP")
    undo(cli, root, digest)
    assert files_of(root) == {}


@pytest.mark.processes
def test_the_gates_own_write_of_the_counter_is_nobodys_work(root, cli):
    require_signed(root, antiRollback=True)
    digest = waits_signed(root, 7).manifest_digest
    with recording(root) as recorder:
        recorder.begin_turn("Wait")
        assert apply(cli, root, digest).code == 0
        recorder.end_turn("Done.")
    assert states(cli, root) == {"plan-7": "applied"}


@pytest.mark.processes
def test_a_workspaces_plan_can_be_signed(root, cli, monkeypatch):
    require_signed(root)
    committed(root, {"a.txt": "one\n"})
    use_key(monkeypatch)
    with Project(root) as project:
        run = Run(project)
        digest = run.turn("echo two > a.txt").digest
        run.end()
    assert apply(cli, root, digest).refusal == (1, "ERR_CHECKS_FAILED")
    assert cli(root, "sign", digest).json["manifestDigest"] == digest
    assert apply(cli, root, digest).code == 0
    assert (root / "a.txt").read_text() == "two\n"
    assert cli(root, "verify").code == 0


@pytest.mark.processes
def test_git_cannot_add_a_new_key(root, cli):
    committed(root, {"a.txt": "one\n"})
    assert "inside a repository" in cli(root, "keygen", "--out", root / "keys").err
    shell(root, 'test -z "$(git status --porcelain)"')
    write_files(root, {".gitignore": "!*.key\n"})
    assert cli(root, "keygen", "--out", root / "more").code == 2
    assert list((root / "more").iterdir()) == []


@pytest.mark.processes
def test_an_agents_shell_changes_no_trust_and_signs_nothing(root, monkeypatch):
    trust(root, entry(ANA))
    write_files(root, {"eve.json": json.dumps(entry(EVE))})
    digest = sealed(root, "greet", {"a.txt": "one\n"}).manifest_digest
    use_key(monkeypatch)
    commands = [
        ("trust", "add", "eve.json"),
        ("trust", "remove", ANA.keyid),
        ("trust", "root-id", "--clear"),
        ("sign", digest),
        ("keygen",),
    ]
    sessions.announce(DataDir(root), "run-1", "claude", "hook", os.getpid())
    with recording(root) as recorder:
        recorder.begin_turn("Go")
        with shell_call(recorder, "axiom-tui"):
            for command in commands:
                answer = in_a_process(*command, "--json", cwd=root)
                assert answer.json["error"]["details"] == {"reason": "agent"}


def test_a_workspaces_plan_that_cannot_be_signed_names_the_file(root, cli, monkeypatch):
    committed(root, {"a.txt": "a\n"})
    use_key(monkeypatch)
    with Project(root) as project:
        plan = Run(project).turn("echo b > a.txt; ln -s a.txt shortcut")
    assert "no bundle can hold shortcut." in cli(root, "sign", plan.digest).err


def test_with_no_trusted_key_the_advice_is_to_add_one(root, cli):
    require_signed(root)
    write_files(root, {layout.TRUST_KEYS: json.dumps({"version": 1, "keys": []})})
    digest = sealed(root, "change", {"a.txt": "a\n"}).manifest_digest
    [finding] = cli(root, "check", digest, "--json").json["findings"]
    assert finding["id"] == "signature.missing" and "trust add" in finding["message"]
