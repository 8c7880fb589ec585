"""Valid documents, and edits to them."""

import copy
import json

import pytest

from axiom_tui.model.errors import AxiomError
from tests.support.projects import RECORDED, recorded_plans

STORE = RECORDED / "roots" / "busy" / ".axiom"


def recorded(folder, name="raise-tax"):
    digest = recorded_plans("busy")[name]["manifestDigest"]
    return json.loads((STORE / folder / f"{digest.removeprefix('sha256:')}.json").read_bytes())


def edited(document, place, value):
    """A copy with the value at a dotted place, in which a number indexes a list."""
    result = node = copy.deepcopy(document)
    *parents, last = (int(part) if part.isdigit() else part for part in place.split("."))
    for part in parents:
        node = node[part]
    node[last] = value
    return result


def refusal(action, *arguments):
    with pytest.raises(AxiomError) as raised:
        action(*arguments)
    return raised.value
