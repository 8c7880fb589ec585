"""Keys, signed plans, and a project that requires them."""

import base64
import json

from axiom_tui.engine.signing.envelopes import signatures_after_signing
from axiom_tui.engine.signing.keys import SigningKey
from axiom_tui.store import layout
from axiom_tui.store.trust.counter import last_counter
from tests.support.checks import check, write_config
from tests.support.projects import sealed, write_files
from tests.support.writes import opened

ANA, BEN, EVE = (
    SigningKey.from_text(base64.b64encode(seed * 32).decode(), "The seed")
    for seed in (b"a", b"b", b"e")
)


def entry(key, **fields):
    public = base64.b64encode(key.public).decode()
    return {"keyid": key.keyid, "alg": "ed25519", "publicKey": public} | fields


def trust(root, *entries, **fields):
    store = {"version": 1, "keys": list(entries)} | fields
    write_files(root, {layout.TRUST_KEYS: json.dumps(store)})


def require_signed(root, severity="error", **params):
    """Ana's key is trusted."""
    required = check("manifest.requireSigned", severity=severity, **params)
    write_config(root, checks={"checks": [required]})
    trust(root, entry(ANA, name="Ana"))


def signed(bundle, *keys, root_id=None):
    for key in keys:
        envelopes = signatures_after_signing(bundle, key, root_id)
        bundle = bundle.model_copy(update={"signatures": envelopes})
    return bundle


def waits_signed(root, counter, name=None):
    """A plan in the inbox that Ana has signed. It creates a file named after it."""
    name = name or f"plan-{counter}"
    bundle = signed(sealed(root, name, {f"{name}.txt": "text\n"}, counter=counter), ANA)
    with opened(root) as store:
        store.bundles.add_signatures(bundle)
    return bundle


def counter_of(root):
    with opened(root) as store:
        return last_counter(store)


def use_key(monkeypatch, key=ANA):
    monkeypatch.setenv("AXIOM_SIGNING_KEY", key.to_file().decode())
