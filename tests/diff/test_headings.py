import pytest

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Rows


def heading(text):
    diff = FileDiff(text.encode(), text.replace("OLD", "NEW").encode())
    rows = Rows(diff, context=0, split=False)
    return rows.heading(rows[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("class A:\n    def f(self):\n        if x:\n            OLD\n", "def f(self):"),
        ("class A:\n    def f(self):\n        pass\n\n    size = OLD\n", "class A:"),
        ("def f(\n    a,\n) -> int:\n    # why\n    OLD\n", "def f("),
        ("def f():\n    pass\n\nOLD = 1\n", ""),
        ("func (s *S) Run() {\n\tfor {\n\t\tOLD\n", "func (s *S) Run() {"),
        ("static int main(void)\n{\n    OLD;\n", "static int main(void)"),
        ("export const f = (a) => {\n  OLD\n", "export const f = (a) => {"),
        ("it('adds', () => {\n  OLD\n", "it('adds', () => {"),
        ("[a]\nk = 1\n[tool.b]\r\nk = OLD\r\n", "[tool.b]"),
        ("jobs:\n  name: OLD\n", "jobs:"),
        ("# Title\n\ntext\n\n## Use\ntext\nOLD\n", "## Use"),
        ("a = 1\n\n# a comment\nb = OLD\n", ""),
    ],
)
def test_a_hunk_is_headed_by_what_encloses_it(text, expected):
    assert heading(text) == expected


def test_only_a_hunk_row_above_a_change_has_a_heading():
    diff = FileDiff(b"def f():\n    a\n    b\n", b"def f():\n    a\n    new\n    b\n")
    rows = Rows(diff, context=0, split=False)
    assert [rows.heading(row) for row in rows] == ["def f():", "", ""]
