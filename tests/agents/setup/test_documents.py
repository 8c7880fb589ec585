import json
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.agents.setup.entries.base import document_of
from axiom_tui.agents.setup.formats.document import ConfigText
from axiom_tui.model.errors import AxiomError

KEYS = st.sampled_from(["a", "b", "é", "//", '"}'])
VALUES = st.recursive(
    st.one_of(st.booleans(), st.integers(), KEYS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " /* note, } */", " // note ]\n"])


@st.composite
def written_anyhow(draw):
    def written(value):
        if isinstance(value, dict):
            items = [f"{json.dumps(key)}:{draw(GAPS)}{written(value[key])}" for key in value]
        elif isinstance(value, list):
            items = [written(each) for each in value]
        else:
            return json.dumps(value)
        inner = ",".join(draw(GAPS) + item + draw(GAPS) for item in items)
        inner += ("," if items and draw(st.booleans()) else "") + draw(GAPS)
        return f"{{{inner}}}" if isinstance(value, dict) else f"[{inner}]"

    data = draw(st.dictionaries(KEYS, VALUES, max_size=3))
    return data, draw(st.sampled_from(["", "\ufeff"])) + draw(GAPS) + written(data) + draw(GAPS)


def containers(value, keys=()):
    if isinstance(value, dict | list):
        yield keys, value
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from containers(value[key], (*keys, key))


def opened(text, name="file.json"):
    return document_of(ConfigText(name, text))


def without_space(text):
    return re.sub(r"\s", "", text)


@settings(max_examples=120)
@given(written_anyhow(), VALUES, st.data())
def test_adding_and_removing_keep_everything_else(file, value, data):
    expected, text = file
    document = opened(text)
    assert document.data() == expected
    keys, container = data.draw(st.sampled_from(list(containers(expected))))
    key = "new" if isinstance(container, dict) else len(container)

    document.put((*keys, key), value)
    assert document.get((*keys, key)) == value
    document.remove((*keys, key))

    assert document.data() == expected
    assert without_space(document.source.text) == without_space(text)


@settings(max_examples=80)
@given(written_anyhow(), st.data())
def test_removing_any_item_leaves_the_others(file, data):
    expected, text = file
    keys, container = data.draw(st.sampled_from(list(containers(expected))))
    document = opened(text)
    for _ in range(len(container)):
        names = list(container) if isinstance(container, dict) else range(len(container))
        key = data.draw(st.sampled_from(names))
        document.remove((*keys, key))
        del container[key]
        assert document.data() == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "b": [\n    2\n  ]\n}\n'),
        ("// mine", '// mine\n{\n  "b": [\n    2\n  ]\n}\n'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ('{\n\t"a": 1 // one\n}', '{\n\t"a": 1, // one\n\t"b": [\n\t\t2\n\t]\n}'),
        ('{\r\n "a": 1,\r\n}', '{\r\n "a": 1,\r\n "b": [\r\n  2\r\n ],\r\n}'),
        ('{"b": 0, "b": 1}', '{"b": 0, "b": [2]}'),
    ],
)
def test_a_new_value_follows_the_files_layout(before, after):
    document = opened(before)
    document.put(("b",), [2])
    assert document.source.text == after


@pytest.mark.parametrize(
    "rest", ['"a": 1 "b": 2}', "a: 1}", '"a" 1}', '"a": NaN}', "/* open", ",}", "}}", '"a": "']
)
def test_a_syntax_error_names_its_line(rest):
    with pytest.raises(AxiomError, match=r"file\.json, line 2: "):
        opened("{\n" + rest).data()


def test_deep_nesting_is_refused():
    with pytest.raises(AxiomError, match="Nested too deeply"):
        opened("[" * 5000).data()


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # mine',
        '\ufeff# top\r\n[servers.a]\r\ncommand = "a"\r\n\r\n# about it\r\n[other]\r\nb = 1\r\n',
        '[servers.a]\ncommand = "a"\n[other]\nb = 1\n[servers.b]\ncommand = "b"\n',
        'servers = { a = { command = "a" } }\n',
        'servers.a.command = "a"\nmodel = "x"\n',
        '[servers]\na = { command = "a" }\n',
    ],
)
def test_a_toml_table_comes_and_goes(text):
    document = opened(text, "file.toml")
    before = document.data()

    document.put(("servers", "ours"), {"command": "c"})
    written = document.source.text
    servers = before.get("servers", {}) | {"ours": {"command": "c"}}
    assert tomllib.loads(written.removeprefix("\ufeff")) == before | {"servers": servers}
    assert written.count("\r\n") in (0, written.count("\n"))

    document.remove(("servers", "ours"))
    assert without_space(document.source.text) == without_space(text)


def test_removing_a_toml_table_keeps_the_comment_on_the_next():
    document = opened("[servers.ours]\na = 1\n\n# about it\n[other]\nb = 1\n", "file.toml")
    document.remove(("servers", "ours"))
    assert document.source.text == "\n# about it\n[other]\nb = 1\n"


def test_a_toml_table_is_copied_with_its_own_comments_only():
    table = "[servers.a]\nb = 1 # mine\n[servers.a.env]\nc = 2\n"
    origin, document = opened(f"{table}\n# next\n[x]\n", "file.toml"), opened("", "file.toml")
    document.copy_in(("servers", "a"), origin.source, ("servers", "a"))
    assert document.source.text == table
