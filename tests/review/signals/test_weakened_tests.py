"""Tests that a change deletes, skips or strips, and the ordinary edits that resemble that."""

import pytest

from tests.support.signals import parsed, places

PY, JS, GO, RS = "tests/test_sum.py", "src/sum.test.tsx", "sum_test.go", "src/sum.rs"
HEADS = {PY: "import pytest\n", JS: "import 'a';\n", GO: "package sum\n", RS: "use a;\n"}
ADDS = {
    PY: "def test_adds():\n    total = add(1, 2)\n    assert total == 3\n    assert total > 0\n",
    JS: "it('adds', () => {\n  const total = add(1, 2);\n  expect(total).toBe(3);\n});\n",
    GO: "func TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal()\n\t}\n}\n",
    RS: "#[test]\nfn adds() {\n    let total = add(1, 2);\n    assert_eq!(total, 3);\n}\n",
}
OTHERS = {
    PY: "def test_empty():\n    with pytest.raises(TypeError):\n        add()\n",
    JS: "test('empty', () => {\n  expect(() => add()).toThrow();\n});\n",
    GO: "func TestEmpty(t *testing.T) {\n\trequire.Panics(t, Nothing)\n}\n",
    RS: "#[test]\n#[should_panic]\nfn empty() {\n    nothing();\n}\n",
}
FILES = {path: HEADS[path] + ADDS[path] + OTHERS[path] for path in HEADS}
BOTH_ASSERTIONS = "    assert total == 3\n    assert total > 0\n"
SKIPPED, STRIPPED, DELETED = "test-skipped", "assertions-removed", "test-deleted"


def edited(path, old, new):
    assert old in FILES[path]
    return parsed({path: FILES[path]}, {path: FILES[path].replace(old, new, 1)})


def commented(text, mark):
    return "".join(f"{mark} {line}" for line in text.splitlines(keepends=True))


WEAKENINGS = [
    *[(path, ADDS[path], "", DELETED, None) for path in FILES],
    (PY, "def test_adds", "def _test_adds", DELETED, None),
    (PY, ADDS[PY], "def test_name():\n    assert name().title()\n", DELETED, None),
    (RS, "#[test]\n", "", DELETED, None),
    (PY, "def test_adds", "@pytest.mark.skip(reason='later')\ndef test_adds", SKIPPED, 2),
    (PY, "def test_adds", "@pytest.mark.xfail\ndef test_sums", SKIPPED, 2),
    (PY, "def test_adds", "@unittest.skipIf(CI, '')\ndef test_adds", SKIPPED, 2),
    (PY, "def test_adds", "slow = pytest.mark.skipif(CI)\n@slow\ndef test_adds", SKIPPED, 3),
    (PY, "def test_adds", "pytestmark = [pytest.mark.skip]\ndef test_adds", SKIPPED, 2),
    (PY, "def test_adds", "pytest.skip(allow_module_level=True)\ndef test_adds", SKIPPED, 2),
    (PY, "    total =", "    pytest.skip()\n    total =", SKIPPED, 3),
    (PY, "    total =", "    return\n    total =", SKIPPED, 3),
    (PY, ADDS[PY], commented(ADDS[PY], "#"), SKIPPED, 2),
    (PY, ADDS[PY], f'"""\n{ADDS[PY]}"""\n', SKIPPED, 3),
    *[(JS, "it(", f"{call}(", SKIPPED, 2) for call in ("it.skip", "xit", "it.only", "fit")],
    (JS, "'adds',", "'adds', { skip: true },", SKIPPED, 2),
    (JS, ADDS[JS], "it.todo('adds');\n", SKIPPED, 2),
    (JS, ADDS[JS], f"describe.skip('sum', () => {{\n{ADDS[JS]}}});\n", SKIPPED, 2),
    (JS, ADDS[JS], f"/*\n{ADDS[JS]}*/\n", SKIPPED, 3),
    (JS, "import 'a';", "it.skip('is new', () => {});", SKIPPED, 1),
    (GO, "\tif", '\tt.Skip("later")\n\tif', SKIPPED, 3),
    (GO, "package", "//go:build ignore\npackage", SKIPPED, 1),
    (GO, ADDS[GO], commented(ADDS[GO], "//"), SKIPPED, 2),
    (RS, "#[test]\n", '#[test]\n#[ignore = "later"]\n', SKIPPED, 3),
    (RS, ADDS[RS], commented(ADDS[RS], "//"), SKIPPED, 3),
    (PY, BOTH_ASSERTIONS, "    print(total)\n", STRIPPED, 2),
    (PY, BOTH_ASSERTIONS, "    assert True\n", STRIPPED, 2),
    (PY, "assert total == 3", "# assert total == 3", STRIPPED, 2),
    (PY, "with pytest.raises(TypeError)", "with suppress(TypeError)", STRIPPED, 6),
    (JS, "expect(total).toBe(3)", "expect(true).toBe(true)", STRIPPED, 2),
    (JS, "expect(total).toBe(3)", "expect(total)", STRIPPED, 2),
    (GO, "t.Fatal()", "t.Log()", STRIPPED, 2),
    (RS, "assert_eq!(total, 3);", "", STRIPPED, 3),
    (RS, "#[should_panic]\n", "", STRIPPED, 8),
]
ORDINARY_EDITS = [
    (PY, "test_adds", "test_two_numbers"),
    (PY, "test_adds():\n    total = add(1, 2)", "test_sums():\n    total = plus(1, 2)"),
    (PY, ADDS[PY], "class TestSum:\n" + commented(ADDS[PY], "   ")),
    (PY, "total == 3", "3 == total"),
    (PY, BOTH_ASSERTIONS, "    is_three(total)\ndef is_three(n):\n    assert n == 3\n"),
    (PY, "    assert total > 0\n", "def test_sign(total):\n    assert total > 0\n"),
    (PY, "def test_adds", "@pytest.mark.parametrize('skip', ['xfail'])\ndef test_adds"),
    (PY, "import pytest", "@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert new()"),
    (PY, "import pytest", "@pytest.fixture\ndef test_database():\n    pytest.skip()"),
    (JS, "'adds'", "'sums two numbers'"),
    (JS, "it(", "browserTest("),
    (JS, "import 'a';", "it.todo('subtracts');"),
    (JS, "import 'a';", "list.skip(1); query.only('a', () => {});"),
    (GO, "if Add(1, 2) != 3 {\n\t\tt.Fatal()\n\t}", "same(t, Add(1, 2), 3)"),
    (
        GO,
        "sum\n",
        "sum\nfunc TestNew(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n",
    ),
    (RS, "assert_eq!(total, 3)", "total.unwrap()"),
    (RS, ADDS[RS], f"#[cfg(test)]\nmod tests {{\n{ADDS[RS]}}}\n"),
]


@pytest.mark.parametrize(("path", "old", "new", "kind", "line"), WEAKENINGS)
def test_a_weakened_test_is_signalled(path, old, new, kind, line):
    assert places(edited(path, old, new)) == [(kind, path, line)]


@pytest.mark.parametrize(("path", "old", "new"), ORDINARY_EDITS)
def test_an_ordinary_edit_is_not(path, old, new):
    assert edited(path, old, new) == []


def test_a_deleted_file_names_its_tests():
    others = {"spec/sum_spec.rb": "it 'adds'\n", "tests/helpers.py": "a = 1\n"}

    assert {signal.path: signal.message for signal in parsed(FILES | others, {})} == {
        PY: "Deletes 2 tests: test_adds, test_empty.",
        JS: "Deletes 2 tests: adds, empty.",
        GO: "Deletes 2 tests: TestAdds, TestEmpty.",
        RS: "Deletes 2 tests: adds, empty.",
        "spec/sum_spec.rb": "Deletes a test file.",
    }


def test_tests_may_move_between_files():
    split = {path: HEADS[path] + OTHERS[path] for path in FILES}
    split |= {f"more/{path}": HEADS[path] + ADDS[path] for path in FILES}

    assert parsed(FILES, split) == []
    assert parsed(FILES, {f"more/{path}": text for path, text in FILES.items()}) == []


def test_a_file_renamed_so_that_it_is_not_run_loses_its_tests():
    for name in ("tests/old_sum.py", f"{PY}.bak"):
        assert places(parsed({PY: FILES[PY]}, {name: FILES[PY]})) == [(DELETED, name, None)]


def test_tests_may_be_merged_into_a_table():
    before = "def test_a():\n    assert even(2)\ndef test_b():\n    assert even(4)\n"
    after = "@pytest.mark.parametrize('n', [2, 4, 6, 8])\ndef test_all(n):\n    assert even(n)\n"

    assert parsed({PY: before}, {PY: after}) == []


def test_a_test_may_be_written_anew_under_almost_the_same_name():
    before = "def test_even_numbers():\n    assert even(2)\n"
    after = "def test_all_even_numbers(values):\n    assert all(map(divides, values))\n"

    assert parsed({PY: before}, {PY: after}) == []
    assert parsed({PY: before}, {PY: f"@pytest.mark.skipif(WINDOWS)\n{after}"}) == []


def test_what_was_skipped_or_focused_already_is_not_signalled_again():
    before = FILES[JS].replace("it(", "it.skip(").replace("test(", "test.only(")

    assert parsed({JS: before}, {JS: f"// a note\n{before}"}) == []


def test_a_broken_test_file_is_not_also_said_to_lose_its_tests():
    assert places(edited(PY, "test_adds():", "test_adds(:")) == [("syntax-error", PY, 2)]
