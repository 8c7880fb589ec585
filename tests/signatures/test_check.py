"""What `manifest.requireSigned` finds."""

import base64
import hmac
import json

import pytest

from axiom_tui.engine.checks.findings import why_not_waivable
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.engine.signing.envelopes import BOUND, signed_bytes
from axiom_tui.store import layout
from tests.support.checks import check, seal, write_config
from tests.support.projects import write_files
from tests.support.signing import ANA, BEN, EVE, entry, require_signed, signed, trust
from tests.support.writes import opened


def plan(root, **fields):
    return seal(root, {"a.txt": "one\n"}, **fields)


def findings_on(root, bundle):
    with opened(root) as store:
        return run_checks(bundle, store).findings


def outcome(root, bundle):
    return [
        (each.facts.get("code", each.id), each.facts.get("reason"))
        for each in findings_on(root, bundle)
    ]


def with_envelope(bundle, **fields):
    return bundle.model_copy(update={"signatures": [bundle.signatures[0] | fields]})


def test_only_a_trusted_key_passes_and_no_finding_can_be_waived(root):
    require_signed(root)
    assert outcome(root, signed(plan(root), ANA)) == []
    assert outcome(root, signed(plan(root), EVE, ANA)) == []
    [missing] = findings_on(root, plan(root))
    [unknown] = findings_on(root, signed(plan(root), EVE))
    assert (missing.id, unknown.id) == ("signature.missing", "signature.unknownKey")
    assert unknown.facts == {"reason": "UNKNOWN_KEY", "hinted": [EVE.keyid], "index": 0}
    assert f"axiom-tui sign {plan(root).manifest_digest[7:19]}" in missing.message
    assert why_not_waivable(missing)
    assert why_not_waivable(unknown)


def test_an_envelope_stops_at_its_first_failure(root):
    require_signed(root)
    good, other = signed(plan(root), ANA), signed(plan(root, intent="Other"), ANA)
    forged = [{"keyid": ANA.keyid, "sig": other.signatures[0]["signatures"][0]["sig"]}]
    loose = json.dumps({"rootId": "x", "manifest": good.manifest.to_wire()}).encode()
    over_loose = [{"sig": base64.b64encode(ANA.sign(signed_bytes(BOUND, loose))).decode()}]
    cases = [
        (other.signatures[0], "bad", "PAYLOAD_MISMATCH"),
        ({"signatures": forged}, "bad", "BAD_SIGNATURE"),
        ({"signatures": [{"keyid": ANA.keyid, "sig": "é!"}]}, "bad", "BAD_SIGNATURE"),
        ({"signatures": []}, "bad", "NO_SIGNATURES"),
        ({"payload": "not base64!"}, "bad", "BAD_PAYLOAD"),
        ({"payloadType": "text/plain"}, "bad", "BAD_PAYLOAD_TYPE"),
        ({"payloadType": BOUND}, "bad", "PAYLOAD_MISMATCH"),
        (
            {
                "payloadType": BOUND,
                "payload": base64.b64encode(loose).decode(),
                "signatures": over_loose,
            },
            "notCanonical",
            "NOT_CANONICAL",
        ),
    ]
    for fields, kind, reason in cases:
        assert outcome(root, with_envelope(good, **fields)) == [(f"signature.{kind}", reason)]


def test_one_key_under_two_ids_counts_once(root):
    require_signed(root, minSignatures=2)
    trust(root, entry(ANA), entry(ANA, keyid="f" * 64), entry(BEN))
    once = signed(plan(root), ANA)
    [finding] = findings_on(root, once.model_copy(update={"signatures": once.signatures * 2}))
    assert (finding.id, finding.facts) == ("signature.missing", {"have": [ANA.keyid], "need": 2})
    assert outcome(root, signed(once, BEN)) == []


def test_a_store_with_a_root_id_takes_only_signatures_for_it(root):
    require_signed(root)
    assert outcome(root, signed(plan(root), ANA, root_id="elsewhere")) == []
    trust(root, entry(ANA), rootId="here")
    assert outcome(root, signed(plan(root), ANA, root_id="here")) == []
    assert outcome(root, signed(plan(root), ANA)) == [("signature.unbound", "UNBOUND")]
    elsewhere = signed(plan(root), ANA, root_id="elsewhere")
    assert outcome(root, elsewhere) == [("signature.unbound", "ROOT_MISMATCH")]


@pytest.mark.parametrize(
    ("counter", "passes"), [({}, False), ({"counter": 4}, False), ({"counter": 5}, True)]
)
def test_a_key_signs_nothing_before_its_first_counter(root, counter, passes):
    require_signed(root)
    trust(root, entry(ANA, notBefore=5))
    assert (outcome(root, signed(plan(root, **counter), ANA)) == []) is passes


def test_the_counter_must_be_above_the_last_and_at_least_the_lowest(root):
    require_signed(root, antiRollback=True)
    trust(root, entry(ANA), minCounter=5)
    write_files(root, {layout.TRUST_STATE: '\ufeff{"version": 1,\r\n"lastCounter": 3}\r\n'})
    assert outcome(root, signed(plan(root), ANA)) == [("signature.rollback", "NO_COUNTER")]
    found = {n: outcome(root, signed(plan(root, counter=n), ANA)) for n in (3, 4, 5)}
    assert found == {
        3: [("signature.rollback", "ROLLBACK")],
        4: [("signature.rollback", "BELOW_MIN")],
        5: [],
    }


def test_a_state_that_does_not_match_its_key_is_an_error(root):
    require_signed(root, antiRollback=True)
    bundle = signed(plan(root, counter=8), ANA)
    mac = hmac.new(b"\xab" * 32, b'{"lastCounter":7,"version":1}', "sha256").hexdigest()

    def with_state(key="\ufeff" + "ab" * 32 + "\r\n", **fields):
        state = json.dumps({"version": 1} | fields)
        write_files(root, {layout.TRUST_STATE: state, layout.TRUST_STATE_KEY: key})
        return outcome(root, bundle)

    corrupt = "ERR_TRUST_STATE_CORRUPT"
    assert with_state(lastCounter=7, mac=mac) == []
    assert with_state(lastCounter=1, mac=mac) == [(corrupt, "BAD_MAC")]
    assert with_state(lastCounter=7) == [(corrupt, "NO_MAC")]
    assert with_state(lastCounter="7") == [(corrupt, None)]
    assert with_state("not hex", lastCounter=7, mac=mac) == [(corrupt, None)]


def test_what_cannot_be_verified_is_an_error_even_for_a_warning(root):
    bundle = signed(plan(root), ANA)
    require_signed(root, "warn", keyless={"issuer": "https://example.invalid"})
    assert outcome(root, bundle) == [("ERR_KEYLESS_UNAVAILABLE", None)]
    require_signed(root, "warn", trustFile=".axiom/trust/other.json")
    assert outcome(root, bundle) == [("ERR_NOT_FOUND", None)]
    require_signed(root, "warn")
    for text in ("{", '{"version": 1, "keys": [{"keyid": "x"}]}', " " * 300_000):
        write_files(root, {layout.TRUST_KEYS: text})
        assert outcome(root, bundle) == [("ERR_PROVIDER_FAILED", None)]
    trust(root, entry(ANA))
    required = check("manifest.requireSigned")
    write_config(root, checks={"checks": [required], "facts": {"allowRepo": False}})
    assert outcome(root, bundle) == [("ERR_PROVIDER_FAILED", None)]
    assert run_checks(signed(plan(root, checks=[required]), ANA), None).verdict == "error"
