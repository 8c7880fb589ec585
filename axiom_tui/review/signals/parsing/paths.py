"""What a path says about a file: its language, and whether it holds tests or their input."""

import re
from posixpath import splitext

PYTHON, JAVASCRIPT, TYPESCRIPT, TSX = "Python", "JavaScript", "TypeScript", "TSX"
GO, RUST, JSON, YAML, TOML = "Go", "Rust", "JSON", "YAML", "TOML"

_LANGUAGES = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    **dict.fromkeys((".json", ".jsonc", ".ipynb", ".webmanifest"), JSON),
    **dict.fromkeys((".yaml", ".yml"), YAML),
    ".tsx": TSX,
    ".go": GO,
    ".rs": RUST,
    ".toml": TOML,
}
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?|e2e)/")
_TEST_NAME = re.compile(
    r"tests?\.py|test_.*\.(?:py|rb)|.*_tests?\.py|.*_test\.(?:go|rb|c|cc|cpp|exs|dart)|.*_spec\.rb"
    r"|(?:.*[._-])?test\.[cm]?[jt]sx?|.*\.(?:spec|e2e-spec|cy)\.[cm]?[jt]sx?"
    r"|.*Tests?\.(?:java|kt|cs|php|swift|scala)"
)
_FIXTURE_FOLDER = re.compile(
    r"(?:^|/)(?:_*(?:test[-_]?)?fixtures?_*|test[-_]?(?:data|files|cases)|corpus|compile[-_]fail"
    r"|tests?/(?:.+/)?(?:data|resources|samples|inputs?))/|(?:^|/)tests/ui/.+\.rs\Z"
)
_SAYS_BROKEN = re.compile(r"invalid|malformed|broken|corrupt|(?:syntax|parse).?err|(?<![a-z])bad")


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(splitext(path)[1].lower())


def has_test_name(path: str) -> bool:
    """Whether a test runner would collect the file by its name."""
    return bool(_TEST_NAME.fullmatch(path.rpartition("/")[2])) and not _FIXTURE_FOLDER.search(path)


def may_hold_tests(path: str) -> bool:
    language = language_of(path)
    if language in (PYTHON, GO):
        return has_test_name(path)
    if language not in (JAVASCRIPT, TYPESCRIPT, TSX, RUST) or _FIXTURE_FOLDER.search(path):
        return False
    return language == RUST or has_test_name(path) or bool(_TEST_FOLDER.search(path))


def is_fixture(path: str) -> bool:
    """A test's input, which may be broken on purpose. A test itself never is."""
    if _FIXTURE_FOLDER.search(path):
        return True
    says_broken = _TEST_FOLDER.search(path) and _SAYS_BROKEN.search(path.lower())
    return bool(says_broken) and not has_test_name(path)
