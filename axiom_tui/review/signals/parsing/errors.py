"""Whether a change leaves a file that does not parse, and is to blame for that."""

import re

from axiom_tui.review.signals.parsing import data_formats
from axiom_tui.review.signals.parsing.grammars import grammar_error, valid_tree_of
from axiom_tui.review.signals.parsing.paths import JAVASCRIPT, JSON, PYTHON, TOML, YAML, is_fixture
from axiom_tui.review.signals.parsing.protocol import ParseError, Request, Source
from axiom_tui.review.signals.parsing.python import python_error

# The exact parser takes up to a second for this much. tree-sitter is 25 times as fast.
_LARGE_YAML_BYTES = 64 << 10
# `${{ }}` is GitHub's, and has to be valid YAML.
_PLACEHOLDER = re.compile(r"(?<!\$)\{\{[-~ ]*[\w.$#/(][^\n]*\}\}|\{%[^\n]*%\}|<%[^\n]*%>")
_DIRECTIVE = re.compile(r"^[ \t]*(?:\{%|<%|\{\{-|\{\{ *(?:if|range|end|include)\b)", re.MULTILINE)
_TEMPLATE_PATH = re.compile(r"(?:^|/)_*templates?_*/|\{\{|\.(?:tmpl|tpl|template|j2|jinja)\.")
_FLOW_PRAGMA = re.compile(r"^[ \t]*(?://|/?\*+) *@flow\b", re.MULTILINE)


def error_brought_by(request: Request) -> ParseError | None:
    old, new = request
    if new is None or (old is None and is_fixture(new.path)):
        return None
    error = _error_in(new, old)
    if error is None or _is_template(new, error) or _is_another_language(new):
        return None
    if old and _error_in(old, old):
        return None
    last_line = new.text.rstrip().count("\n") + 1
    return error._replace(line=min(max(error.line, 1), last_line))


def _error_in(source: Source, earlier: Source | None) -> ParseError | None:
    if source.language == PYTHON:
        return python_error(source)
    if source.language == JSON:
        return data_formats.json_error(source, earlier)
    if source.language == YAML:
        if len(source.data) > _LARGE_YAML_BYTES and not valid_tree_of(source).has_error:
            return None
        return data_formats.yaml_error(source.text)
    if source.language == TOML:
        return data_formats.toml_error(source.text)
    return grammar_error(source)


def _is_template(source: Source, error: ParseError) -> bool:
    """Such as Helm's or Jinja's: only what it renders has to parse."""
    text = source.text
    if _TEMPLATE_PATH.search(source.path) and _PLACEHOLDER.search(text):
        return True
    line = "".join(text.split("\n")[error.line - 1 : error.line])
    if source.language not in (JSON, YAML, TOML):
        return bool(_DIRECTIVE.match(line))
    # A script within a string can hold directives too, so the error must not come before them.
    directive = _DIRECTIVE.search(text)
    if directive and 0 <= error.line - text.count("\n", 0, directive.start()) <= 3:
        return True
    return bool(_PLACEHOLDER.search(line))


def _is_another_language(source: Source) -> bool:
    """Qt's translations are XML in a .ts file, and Flow's types are in a .js file."""
    text = source.text
    if source.path.endswith(".ts"):
        return text.startswith(("<?xml", "<!DOCTYPE TS"))
    return source.language == JAVASCRIPT and bool(_FLOW_PRAGMA.search(text))
