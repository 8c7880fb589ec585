"""The user's config.toml."""

import pytest

from axiom_tui.ui.config.settings import Config, load_config
from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, configure, reviewing
from tests.support.screen import focused, numbered, spot

EVERYTHING = """\
theme = "light"
confirm_chars = 8
quick_confirm = true

[view]
layout = "split"
wrap = false
context = 1

[keys]
approve = ["f2", "ctrl+a"]
focus_files = "x"
reject = []
"""


@pytest.mark.parametrize("text", [EVERYTHING, "\ufeff" + EVERYTHING.replace("\n", "\r\n")])
def test_each_setting_is_read(text):
    configure(text)
    keys = {"approve": ["f2", "ctrl+a"], "focus_files": ["x"], "reject": []}
    assert load_config() == Config("light", 8, True, "split", False, 1, keys)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("theme", "3"),
        ("theme", '"drak"'),
        ("confirm_chars", "3"),
        ("confirm_chars", "65"),
        ("confirm_chars", "true"),
        ("quick_confirm", '"yes"'),
        ("colour", '"red"'),
        ("view.layout", '["split"]'),
        ("view.context", "-1"),
        ("keys.aprove", '"a"'),
        ("keys.approve", '"x"'),
        ("keys.approve", '"control-a"'),
        ("keys.approve", '"shift+a"'),
        ("keys.approve", '"ctrl+A"'),
        ("keys.approve", "[1]"),
        ("keys.approve", '"Z"'),
    ],
)
def test_a_mistake_names_its_key_and_costs_only_that_setting(key, value):
    configure(f'keys.zoom = "Z"\n{key} = {value}\nview.wrap = false')
    config = load_config()
    (mistake,) = config.mistakes
    assert mistake.startswith(f"config.toml: {key}: ")
    assert config == Config(wrap=False, keys={"zoom": ["Z"]}, mistakes=[mistake])


@pytest.mark.parametrize(("text", "said"), [("theme =", "cannot be read"), (b"\xff\xfe", "UTF-8")])
def test_an_unreadable_file_gives_the_defaults(text, said):
    configure(text)
    config = load_config()
    assert said in config.mistakes[0]
    assert config == Config(mistakes=config.mistakes)


async def test_the_app_follows_the_settings_and_outlives_a_mistake(root):
    configure(EVERYTHING + 'zoom = "zz"\n')
    write_files(root, {"a.txt": numbered(9)})
    bundle = sealed(root, "edit", {"a.txt": numbered(9).replace("line-5;", "long " * 20 + "end")})
    async with reviewing(root, NARROW) as reviewer:
        assert "config.toml: keys.zoom: should be a key" in reviewer.words
        await reviewer.press("escape")
        assert spot(reviewer, "line-5;")[1] == spot(reviewer, "»")[1]
        assert "line-4;" in reviewer.screen
        assert "line-3;" not in reviewer.screen
        assert "F2 approve" in reviewer.screen
        assert "x reject" not in reviewer.screen

        await reviewer.press("a", "x")
        assert not reviewer.dialog
        assert focused(reviewer) == "files"
        await reviewer.press("f2")
        assert bundle.manifest_digest in reviewer.dialog
