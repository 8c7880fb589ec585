import json

import pytest

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import path_errors, require_writable_paths
from tests.support.projects import RECORDED

ROWS = [json.loads(line) for line in (RECORDED / "paths.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: ascii(row["path"][:20]))
def test_axioms_recorded_answers(row):
    assert path_errors(row["path"]) == row["codes"]


def test_length_is_counted_in_utf16_units():
    assert path_errors("😀" * 512) == []
    assert path_errors("😀" * 512 + "a") == [Code.PATH_SEGMENT]


@pytest.mark.parametrize(
    "path", [".git", "a/b/.Git/c", ".AXIOM/lock", "GIT~1/config", "axiom~2/x", ".g\u200cit/config"]
)
def test_every_spelling_of_a_reserved_folder_is_refused(path):
    with pytest.raises(AxiomError) as raised:
        require_writable_paths([".github/ci.yml", ".gitignore", "a.git/b", path])
    assert raised.value.code == Code.PATH_RESERVED_DIR
    assert raised.value.path == path


def test_a_file_cannot_also_be_a_folder_in_another_case():
    with pytest.raises(AxiomError) as raised:
        require_writable_paths(["Docs", "docs/faq.md"])
    assert raised.value.code == Code.TARGET_TYPE
