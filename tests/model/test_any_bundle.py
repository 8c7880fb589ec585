import json

from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.bundles import parse_bundle
from tests.support.documents import edited, recorded

BUNDLE = recorded("manifests")
DATA = json.dumps(BUNDLE).encode()
CODES = (Code.INVALID_MANIFEST, Code.DIGEST_MISMATCH, Code.NOT_CANONICAL)
TEXT = st.text(max_size=4) | st.sampled_from(["\ud800", "base64", "delete", "absent"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


def places(node, prefix=""):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield f"{prefix}{key}"
            yield from places(node[key], f"{prefix}{key}.")


def assert_intact_or_refused(data):
    try:
        bundle = parse_bundle(data, "The bundle")
    except AxiomError as error:
        assert error.code in CODES
    else:
        assert bundle.manifest.to_wire() == BUNDLE["manifest"]


@given(st.sampled_from(list(places(BUNDLE))), VALUES)
def test_any_value_anywhere_gives_the_same_manifest_or_a_coded_error(place, value):
    assert_intact_or_refused(json.dumps(edited(BUNDLE, place, value)).encode())


@given(st.integers(0, len(DATA)), st.integers(0, len(DATA)), st.binary(max_size=8))
def test_any_bytes_give_the_same_manifest_or_a_coded_error(start, length, scrap):
    assert_intact_or_refused(DATA[:start] + scrap + DATA[start + length :])
