"""The short cuts give the answers of the long way."""

import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from axiom_tui.model.digests import canonical_json
from axiom_tui.model.limits import MAX_SAFE_INTEGER

SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
)
DOCUMENTS = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@given(DOCUMENTS)
@example({"\U0001f600": 1, "\uff21": 2})
@example(["\x7f\x1f\b\u2028", 1e21, 1e-7, 100.0, -0.0])
def test_canonical_json_is_rfc_8785(document):
    assert canonical_json(document) == rfc8785.dumps(document)
