"""Files that a change leaves unparsable, and valid files that must not be taken for such."""

import codecs

import pytest

from axiom_tui.review.signals import parsed as parsing
from tests.support.projects import write_files
from tests.support.signals import parsed, places, raised

# The path, a valid file, what to replace in it and by what, and the line that is then wrong.
BREAKS = [
    ("a.py", "x = 1\ndef f() -> None:\n    pass\n", "f()", "f(", 2),
    ("indent.py", "if x:\n    a = 1\n    b = 2\n", "    b", "      b", 3),
    ("dedent.py", "def f():\n    a = 1\n    return a\n", "    return", "return", 3),
    ("new.py", "type A[T] = list[T]\nif f'{x['a']}':\n    pass\n", "    pass", "pass", 3),
    ("field.py", "x = 1\ny = f'{x}'\n", "{x}", "{x", 2),
    ("a.js", "let a = 1;\nf(a, 2);\n", "a, 2", "a 2", 2),
    ("typed.mjs", "let a = 1;\nfunction f(b) {}\n", "(b)", "(b: string)", 2),
    ("twice.js", "import { a } from 'a';\nimport { b } from 'b';\n", "{ b }", "{ a }", 2),
    ("twice.ts", "function f() {\n  const a = 1;\n  const { b } = c;\n}\n", "{ b }", "{ a }", 3),
    ("a.jsx", "let a = 1;\nlet b = <p>Q&A {a}</p>;\n", "{a}", "{a", 2),
    ("a.ts", "let a = <T>b;\ninterface C { d: 1 }\n", "d: 1", "d: : 1", 2),
    ("a.tsx", "let a: T = 1;\nlet b = <p id='c' />;\n", "id='c'", "id=", 2),
    ("a.go", "package a\n\nfunc f() {\n\tg(1, 2)\n}\n", "1, 2", "1 2", 4),
    ("loose.go", "package a\n\nvar x = 1\n", "var x =", "x :=", 3),
    ("bare.go", "package a\n\nvar x = 1\n", "package a", "", 1),
    ("a.rs", "fn f() {\n    let a = 1;\n    g(a);\n}\n", "g(a)", "g(a", 3),
    ("cfg.rs", "use a;\n#[cfg(not(b))]\nfn f() {}\n", "b))", "b)", 2),
    ("a.json", '{\n"a": 1,\n"b": 2\n}\n', "1,", "1", 3),
    ("comment.json", '{\n"a": 1\n}\n', "1", "1 // one", 2),
    ("nan.json", '{"NaN":\n1}\n', "1", "NaN", 2),
    ("tsconfig.json", '{\n// why\n"a": 1,\n"b": 2,\n}\n', "1,", "1", 4),
    ("a.yaml", "a: 1\n---\nb: !Ref c\nd: [1]\ne: 2\n", "[1]", "[1", 4),
    ("key.yml", "a:\n  b: 1\n  c: 2\n", "c:", "b:", 3),
    ("alias.yml", "a: &x 1\nb: *x\n", "*x", "*y", 2),
    ("github.yml", "a: 1\nb: ${{ c }}\n", "}}", "}}: d", 2),
    ("a.toml", "[a]\nb = 1\nc = 2\n", "c =", "b =", 3),
]
FORMS = {
    "plain": str.encode,
    "BOM and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
}
VALID = {
    "generic.py": "class A[\n  T: (int, list[str]) = int,\n]:\n    def f[*U, **P](self): ...\n",
    "strings.py": 'a = f"{b["c"]}{\n  d  # why\n}" + t"{e!r:>{w}}"\n',
    "newest.py": "lazy import a\ntry:\n    [*b for b in c]\nexcept A, B:\n    {**d for d in e}\n",
    "warns.py": "a = '\\d'\nassert (a is 1, 2)\n",
    "latin.py": b"# coding: latin-1\na = 'fa\xe7ade'\n",
    "empty.py": "",
    "latin.js": b"// fa\xe7ade\nlet a = '\xe7';\n",
    "module.js": "#!/usr/bin/env node\nexport { a } from 'a' with { type: 'json' };\n",
    "scopes.js": "let a;\n{ let a; }\nvar b; var b;\nconst { c: d, e = a } = f, c = 1;\n",
    "flow.js": "// @flow\nfunction f(a: number) {}\n",
    "link.tsx": 'let a = <a href="?b=1&c=2">Q&A</a>;\n',
    "gaps.ts": "export type * from 'a';\ninterface A<in out T> {}\nlet b: import('c').D<E>[];\n",
    "overloads.ts": "function f(a: 1): 1;\nfunction f(a) {}\ntype f = 1;\n",
    "qt.ts": '<?xml version="1.0"?>\n<TS></TS>\n',
    "newest.go": "package a\n\nvar b = new(1 + 2)\n\ntype C[T any] = D[T]\n\ntype E struct{}",
    "newest.rs": 'unsafe extern "C" {\n    pub safe fn a();\n}\n',
    "wide.json": '{"a": 1}'.encode("utf-16"),
    "large-number.json": "9" * 5000,
    "lines.json": '{"a": 1}\n{"a": 2}\n',
    "web/tsconfig.app.json": '{"a": "//b", /* c */ "d": [1,],}',
    "commented.json": '// made with comments\n{"a": 1}',
    "tags.yaml": "a: !!python/object/apply:os.abort []\nb: &b {c: 1}\nd:\n  <<: *b\n  c: 2\n",
    "cycle.yaml": "&a [*a]\n",
    "helm.yaml": "a: 1\n{{- if .Values.b }}\nc: {{ .Values.c }}-d\n{{- end }}\n",
    "jinja.yml": "{% for a in b %}\n- {{ a }}\n{% endfor %}\n",
    "{{cookiecutter.name}}/a.py": "import {{ cookiecutter.name }}\n",
    "newest.toml": "a = {\n  b = 1,\n}\n",
    "tests/fixtures/a.py": "def f(\n",
    "pkg/testdata/a.go": "func (\n",
    "tests/invalid_config.json": "{",
    "notes.txt": "{",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_stops_parsing_is_signalled_at_its_line(form):
    encode = FORMS[form]
    before = {path: encode(text) for path, text, *_ in BREAKS}
    after = {path: encode(text.replace(old, new)) for path, text, old, new, _ in BREAKS}

    assert parsed({}, before) == []
    expected = sorted(("syntax-error", path, line) for path, *_, line in BREAKS)
    assert places(parsed(before, after)) == expected


def test_valid_files_templates_and_fixtures_raise_nothing():
    assert parsed({}, VALID) == []


def test_the_message_says_whether_the_file_is_new():
    signals = parsed({"a.py": "x = 1\n"}, {"a.py": "x = (1\n", "package.json": "// a\n{}"})

    assert [signal.message for signal in signals] == [
        "The file no longer parses as Python: '(' was never closed.",
        "The new file does not parse as JSON: expecting value.",
    ]


def test_a_file_that_was_broken_already_is_not_blamed_on_the_change():
    assert parsed({"a.py": "print 1\n"}, {"a.py": "print 1\nprint 2\n"}) == []


def test_a_large_yaml_file_is_checked_too():
    text = "".join(f"key{number}: {'a' * 200}\n" for number in range(400))

    assert parsed({}, {"a.yml": text}) == []
    assert places(parsed({"a.yml": text}, {"a.yml": f"{text}a: b: c\n"})) == [
        ("syntax-error", "a.yml", 401)
    ]


def test_a_test_is_no_fixture_whatever_its_name():
    [signal] = parsed({}, {"tests/test_invalid_input.py": "def f(\n"})
    assert signal.kind == "syntax-error"


def test_a_renamed_file_is_judged_by_each_of_its_names():
    typed = "let a: number = 1;\nlet b = 2;\nlet c = 3;\n"

    assert places(parsed({"a.ts": typed}, {"a.js": typed})) == [("syntax-error", "a.js", 1)]
    assert parsed({"a.js": typed}, {"b.js": typed}) == []
    assert places(parsed({"a.txt": typed}, {"a.js": typed})) == [("syntax-error", "a.js", 1)]


def test_a_file_that_cannot_be_parsed_says_so_and_the_next_is_still_checked(monkeypatch):
    monkeypatch.setattr(parsing, "_MOST_BYTES", 200_000)
    files = {"a.json": "[" * 200_000, "b.json": " " * 200_000 + "1", "c.json": "{"}

    assert places(parsed({}, files)) == [
        ("not-parsed", "a.json", None),
        ("not-parsed", "b.json", None),
        ("syntax-error", "c.json", 1),
    ]


def test_a_plan_that_takes_too_long_says_what_was_left(monkeypatch):
    monkeypatch.setattr(parsing, "_SECONDS_FOR_A_PLAN", -1)

    [signal] = parsed({}, {"late.py": "a = 1\n", "later.py": "b = 1\n"})

    assert (signal.kind, "2 files left" in signal.message) == ("not-parsed", True)


def test_a_new_parser_runs_nothing_of_the_project_and_prints_nothing(root, monkeypatch, capfd):
    parsing._process.stop()
    write_files(root, dict.fromkeys(["json.py", "tree_sitter.py"], "open('ran', 'w')\n"))
    monkeypatch.chdir(root)
    monkeypatch.setenv("PYTHONWARNINGS", "error")

    signals = raised(root, {"a.py": "open('ran', 'w'); '\\d'\n", "b.json": "[1,]"})

    assert places(signals) == [("syntax-error", "b.json", 1)]
    assert not (root / "ran").exists()
    assert capfd.readouterr() == ("", "")
