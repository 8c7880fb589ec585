"""What an agent's shell does to the policy lets no plan through."""

import json

import pytest

from axiom_tui.store import layout
from tests.support.agent_turns import works
from tests.support.cli import apply, undo
from tests.support.policies import write_json, write_layer
from tests.support.projects import sealed, write_files
from tests.support.signing import ANA, entry, require_signed, trust, waits_signed
from tests.support.workspaces import committed

pytestmark = pytest.mark.processes

CLOSED = {"checks": [{"id": "closed", "predicate": "path.deny", "params": {"globs": ["ci.txt"]}}]}


def refusal(cli, root, digest):
    return apply(cli, root, digest).json["error"]["message"]


@pytest.mark.parametrize(
    "command",
    ["echo {} > .axiom/axiom.json", "rm .axiom/axiom.json", "echo {} > policy/base.json"],
)
def test_a_weakened_policy_counts_for_nothing_until_it_is_undone(cli, root, command):
    write_json(root / "policy/base.json", {"checks": CLOSED})
    write_layer("project", root, extends=["../policy/base.json"])
    committed(root, {})
    closed, other = (sealed(root, name, {f"{name}.txt": "x\n"}) for name in ("ci", "other"))
    works(root, "Mend it", command)
    assert "the checks cannot be trusted" in refusal(cli, root, closed.manifest_digest)
    undo(cli, root, "turn:1")
    assert "path.deny" in refusal(cli, root, closed.manifest_digest)
    assert apply(cli, root, other.manifest_digest).code == 0


def test_a_key_that_an_agent_added_counts_once_a_person_lets_that_stand(cli, root):
    require_signed(root)
    trust(root)
    committed(root, {})
    digest = waits_signed(root, 1).manifest_digest
    write_files(root.parent, {"keys.json": json.dumps({"version": 1, "keys": [entry(ANA)]})})
    works(root, "Add a key", f"cp ../keys.json {layout.TRUST_KEYS}")
    assert layout.TRUST_KEYS in refusal(cli, root, digest)
    assert cli(root, "dismiss", "Add a key").code == 0
    assert apply(cli, root, digest).code == 0
