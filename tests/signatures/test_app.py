"""The open app follows signatures and the trust store."""

from axiom_tui.store import layout
from tests.support.projects import files_of, sealed
from tests.support.reviewer import reviewing
from tests.support.signing import ANA, BEN, entry, require_signed, signed, trust
from tests.support.writes import opened


async def test_a_plan_can_be_approved_once_its_signer_is_trusted(root):
    require_signed(root)
    bundle = sealed(root, "greet", {"a.txt": "hello\n"})
    async with reviewing(root) as reviewer:
        await reviewer.sees("not signed", "checks")
        with opened(root) as store:
            store.bundles.add_signatures(signed(bundle, BEN))
        await reviewer.sees("Untrusted", "checks")
        trust(root, entry(ANA), entry(BEN, name="[b]Ben"))
        await reviewer.sees("Signed by [b]Ben", "checks")
        await reviewer.press("a")
        assert f"Signed by [b]Ben (key {BEN.keyid[:12]})." in reviewer.dialog
        await reviewer.confirm(bundle.manifest_digest)
    assert list(files_of(root)) == ["a.txt"]
    assert not (root / layout.TRUST_STATE).exists()
