"""The history as JSON lines."""

import json

from axiom_tui.review.history.log import whole_history
from axiom_tui.review.maintenance.export import json_lines
from tests.support.decisions import approving
from tests.support.projects import sealed


def test_a_path_that_python_would_split_into_lines_stays_one_path(root, project, store):
    approving(project, sealed(root, "odd", {"a\x85b": "x", "c": "y"}))

    [line] = json_lines(store, whole_history(store))

    assert json.loads(line)["paths"] == ["a\x85b", "c"]
