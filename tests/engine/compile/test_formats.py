import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.engine.compile.formats.read import parse_axm, read_plan
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import Plan
from tests.support.documents import refusal
from tests.support.plan_texts import AXM, DOCUMENT, TEXTS, YAML
from tests.support.projects import CHECKOUT

PLAN = Plan.from_wire(DOCUMENT, Code.INVALID_PLAN, "The plan")
DIGEST = "sha256:" + "0" * 64


def assert_fault_at_caret(format, old, new, words):
    """`new` replaces `old`, and a ^ in it marks where the error must point."""
    before, after = TEXTS[format].replace(old, new, 1).split("^")
    line, column = before.count("\n") + 1, len(before.split("\n")[-1]) + 1
    error = refusal(read_plan, (before + after).encode(), None, format)
    assert words in error.message
    assert f"line {line}, column {column}:" in error.message
    assert error.details["line"] == line
    assert error.details["column"] == column


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"greet"', "^greet", "JSON syntax"),
        ('"name": "greet"', '^"name": "Greet"', "lowercase letters"),
        ('"format": "unified"', '^"format": "ed"', "artifacts.1.source.format"),
        ('"path": "a"', '^"path": "run"', "more than once"),
        ('{\n      "path": "a",', "^{", "artifacts.1.path"),
        ('"op"', '^"opp"', "unknown key"),
        ("2.5", "^1e999", "finite"),
        ("2.5", "[" * 253 + "^" + "[" * 1_000_000 + "]" * 1_000_253, "256 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_json_faults_are_located(old, new, words):
    assert_fault_at_caret("json", old, new, words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: greet", "name: a^: b", "YAML syntax"),
        ("name: greet", "name: a\n^name: b", "twice"),
        ("name: greet", "^name: 12", "in quotes"),
        ("name: greet", "name: ^!!python/name:os.sep", "tag"),
        ("name: greet", "name: &a [^*a]", "alias"),
        ("name: greet", "^[a]: b", "key must be text"),
        ("mode: 0755", "^mode: 755", "'0644' or '0755'"),
        ("format: unified", "^format: ed", "artifacts.1.source.format"),
        ("2.5", "^.inf", "finite"),
        ("2.5", "[" * 253 + "^[" + "]" * 254, "256 levels"),
        ("é", "é^\x85", "escape"),
        ("é", "é^\x1b", "escape"),
        ("name: greet", 'name^: "\\UFFFFFFFF"', "out of range"),
        ("|\n        é", "|\n \n        ^é", "YAML syntax"),
        ("type: inline", "type: inline\n      ^kind: x", "artifacts.0.source.kind"),
        ("+a\n", "+a\n^---\n", "second YAML document"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_yaml_faults_are_located(old, new, words):
    assert_fault_at_caret("yaml", old, new, words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"2"', '^"1"', "version"),
        ("greet", "^Greet", "lowercase letters"),
        ("op overwrite", "^opoverwrite", "expected `mode` or `op`"),
        ("op overwrite", "op create ^op overwrite", "second op"),
        ("mode 0755", "^mode 0600", "artifacts.0.mode"),
        ("[fs]", "[fs, ^root]", "capabilities.1"),
        ('"a"', '^"../a"', "artifacts.1.path"),
        ('"a"', '"a^\\q"', "as in JSON"),
        ('"a"', '^"a', "on one line"),
        ("absent <<END", "absent ^<<OTHER", "exactly `END`"),
        ("/* and another */", "^/* and", "never closed"),
        ('plan greet {\n  intent "2026-01-31"', "^plan greet {", "intent"),
        ("  }\n}\n", "  }\n^", "`}`"),
        ("2.5", "[" * 254 + "^" + "[" * 2000 + "]" * 2254, "256 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_axm_faults_are_located(old, new, words):
    assert_fault_at_caret("axm", old, new, words)


def test_the_manuals_examples_are_one_plan():
    page = (CHECKOUT / "docs/reference/plans.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    from_json, from_yaml, from_axm = (read_plan(example.encode()) for example in examples)
    assert from_json == from_yaml == from_axm


def test_a_byte_that_is_not_text_is_located():
    error = refusal(read_plan, b"\xef\xbb\xbfa: 1\r\nb: \xff")
    assert error.details["line"] == 2
    assert error.details["column"] == 4


def test_aliases_work_but_cannot_blow_up():
    shared = YAML.replace("{on: no,", "{a: &a [1], b: *a,")
    assert read_plan(shared.encode()).metadata["b"] == [1]
    levels = [f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60)]
    assert "1 MiB" in refusal(read_plan, ("k0: &k0 x\n" + "".join(levels)).encode()).message


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("inline <<T\nT", {"type": "inline", "content": "", "encoding": "utf8"}),
        ("inline <<T\nTT\nT \nT", {"type": "inline", "content": "TT\nT ", "encoding": "utf8"}),
        (f'cas "{DIGEST}"', {"type": "cas", "digest": DIGEST}),
        (f'ref "file:///a" "{DIGEST}"', {"type": "ref", "uri": "file:///a", "digest": DIGEST}),
        (
            'template web.page "a" {"b": 1}',
            {"type": "template", "emitter": "web.page", "template": "a", "params": {"b": 1}},
        ),
        ("op delete", None),
    ],
)
def test_axm_sources(written, source):
    plan, diagnostics = parse_axm(
        f'axiom "2" plan plan {{ intent "" profile meta artifact "f" {{ {written}\n}} }}'
    )
    assert diagnostics == []
    assert plan["profile"] == "meta"
    assert plan["artifacts"][0].get("source") == source


def test_parse_axm_answers_as_the_tool_does():
    assert parse_axm("\ufeff" + AXM.replace("\n", "\r\n")) == (PLAN.to_wire(), [])
    plan, (name, mode) = parse_axm(AXM.replace("greet", "Greet").replace("0755", "7"))
    assert plan is None
    assert name["message"].startswith("name: ")
    assert mode == {
        "severity": "error",
        "code": "ERR_INVALID_PLAN",
        "message": "artifacts.0.mode: Input should be '0644' or '0755'",
        "range": {"start": {"line": 9, "column": 5}, "end": {"line": 9, "column": 11}},
    }


SCRAPS = st.text("{}[]\"'\\:,-&*!%|<>/#?\n\t 0.ex\ud800", max_size=4) | st.text(max_size=3)
EDITS = st.lists(st.tuples(st.integers(0, 700), st.integers(0, 12), SCRAPS), min_size=1, max_size=3)


@pytest.mark.parametrize("format", TEXTS)
@given(edits=EDITS)
def test_any_text_gives_a_plan_or_a_located_error(format, edits):
    text = TEXTS[format]
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    try:
        assert read_plan(text.encode("utf-8", "surrogatepass"), None, format).kind == "Plan"
    except AxiomError as error:
        assert error.code == Code.INVALID_PLAN
        assert 1 <= error.details["line"] <= text.count("\n") + 1


@given(st.text() | st.lists(st.sampled_from(AXM.split(" "))).map(" ".join))
def test_any_source_gives_either_a_plan_or_diagnostics(body):
    plan, diagnostics = parse_axm('axiom "2" plan p { ' + body)
    assert (plan is None) == bool(diagnostics)
