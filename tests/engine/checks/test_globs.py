import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.engine.checks import globs
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.model.errors import AxiomError, Code


@pytest.mark.parametrize(
    ("glob", "hit", "miss"),
    [
        ("./src/*", "src/a", "src/a/b"),
        ("a/**/**/b", "a/b", "a/xb"),
        ("{a/**,b}", "a/x/y", "b/x"),
        ("a/**/{,b}", "a", "ab"),
        ("a/**/{,b}", "a/x/b", "a/x"),
        ("a/**/?(b)", "a", "a/c"),
        ("a/**/*(b)", "a", "abb"),
        ("a/**/*", "a/b", "a"),
        ("{a,{b,c}}.py", "c.py", "d.py"),
        ("v{1..3}", "v2", "v4"),
        ("{a}/*", "{a}/x", "a/x"),
        ("+(ab|c).py", "abcab.py", ".py"),
        ("?(a)b", "b", "aab"),
        ("x*(a)", "xaa", "xb"),
        ("src/!(keep)", "src/keeper", "src/keep"),
        ("x/!(*.d).ts", "x/a.ts", "x/a.d.ts"),
        ("a[^b]c", "axc", "a/c"),
        ("[[:digit:]]*", "1a", "a1"),
        (r"\[id\]/*", "[id]/x", "i/x"),
        ("c++/*", "c++/a", "cc/a"),
        ("+(c++)/*", "c++/a", "cc/a"),
        ("{a,b/*", "{a,b/x", "a"),
        ("secret/**", "secret/a\u2028b/c", "secrets"),
    ],
)
def test_syntax(glob, hit, miss):
    glob_set = GlobSet([glob], ignore_case=False)
    assert glob_set.matches(hit)
    assert not glob_set.matches(miss)


def test_the_first_matching_glob_is_named():
    glob_set = GlobSet(["@(a|b)/*", "{c,d}/**", "**"])
    assert [glob_set.first_match(path) for path in ("a/x", "d/x", "e")] == [
        "@(a|b)/*",
        "{c,d}/**",
        "**",
    ]


def test_an_empty_set_matches_nothing():
    assert not GlobSet([]).matches("a")


@pytest.mark.parametrize(
    ("platform", "matches"), [("linux", False), ("darwin", True), ("win32", True)]
)
def test_case_follows_the_platform_by_default(platform, matches, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        glob_set = GlobSet(["*.md"])
    assert glob_set.matches("README.MD") == matches


@pytest.mark.parametrize(
    ("refused", "reason"),
    [
        ([""], "1 to 512"),
        (["a" * 513], "1 to 512"),
        (["!src/**"], "cannot negate"),
        (["*a" * 6], "over 5 runs"),
        (["[z-a]"], "faulty"),
        (["a" * 500] * 200, "in all"),
        (["+(" * 40 + "a" + ")" * 40], "repeat already"),
        (["@(" * 40 + "a" + ")+" * 40], "repeat already"),
        (["{b," * 40 + "a" + "}+" * 40], "repeat already"),
    ],
)
def test_a_glob_past_a_limit_is_refused(refused, reason):
    with pytest.raises(AxiomError, match=reason) as raised:
        GlobSet(refused)
    assert raised.value.code == Code.PREDICATE_PARAMS


@pytest.mark.parametrize("glob", ["+(a|aa)b?", "{a,a}" * 100 + "b?"])
def test_endless_backtracking_is_an_error_not_a_miss(glob, monkeypatch):
    monkeypatch.setattr(globs, "MATCH_SECONDS", 0.02)
    with pytest.raises(AxiomError, match="took too long") as raised:
        GlobSet([glob]).matches("a" * 100 + "cb")
    assert raised.value.code == Code.PROVIDER_FAILED


@pytest.mark.parametrize("glob", ["{" * 250 + "}" * 250, "@(" * 100 + "b" + ")" * 100, "[" * 512])
def test_deep_nesting_finishes(glob):
    assert not GlobSet([glob]).matches("a" * 1024)


@settings(max_examples=300)
@given(st.text("ab/.*?+@!()[]{}|,^-\\:", min_size=1, max_size=12))
def test_any_glob_is_refused_or_matches_its_own_text(glob):
    try:
        glob_set = GlobSet([glob])
    except AxiomError as error:
        assert error.code == Code.PREDICATE_PARAMS
    else:
        assert glob_set.matches(glob)
        assert glob_set.first_match("a/b") in (glob, None)
