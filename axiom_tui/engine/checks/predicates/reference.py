"""`repo.requireReference`: a file must be named in another, such as an index."""

import posixpath
import re
from collections.abc import Container, Iterator
from typing import Annotated, Any, Self

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Omittable, RelPath, Wire

_VARIABLE = re.compile(r"\$\{(path|basename|dirname)\}")
_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,15}")


class _Rule(Wire):
    name: str
    when: str
    index: RelPath = Field(alias="in")
    must_contain: str
    must_change: bool = False
    json_pointer: Omittable[Annotated[str, Field(pattern=r"^(/|$)")]] = None

    def text_for(self, path: str) -> str:
        dirname, basename = posixpath.split(path)
        values = {"path": path, "basename": basename, "dirname": dirname}
        return _VARIABLE.sub(lambda variable: values[variable[1]], self.must_contain)

    def implies(self, other: Self) -> bool:
        as_the_other = self.model_copy(
            update={"name": other.name, "must_change": other.must_change}
        )
        return as_the_other == other and (self.must_change or not other.must_change)


class RequireReference(Predicate):
    name = "repo.requireReference"

    rules: list[_Rule]

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        for rule in self.rules:
            matching = filter(GlobSet([rule.when]).matches, inputs.written_paths())
            paths = [path for path in matching if path != rule.index]
            if paths and rule.index in inputs.unreadable:
                yield inputs.unreadable_finding(self.name, rule.index)
            elif paths:
                yield from self._unreferenced(paths, rule, inputs)

    def covers(self, other: Self) -> bool:
        return all(any(own.implies(rule) for own in self.rules) for rule in other.rules)

    def _unreferenced(
        self, paths: list[str], rule: _Rule, inputs: CheckInputs
    ) -> Iterator[Finding]:
        content = _index_content(rule, inputs)
        references = () if content is None else _references(content, rule)
        for path in paths:
            inputs.require_time_left()
            text = rule.text_for(path)
            if text not in references:
                remedy = _remedy(rule, text, is_absent=content is None)
                message = f"{path} must be referenced in {rule.index}. {remedy}"
                facts = {"in": rule.index, "expected": text}
                yield violation(self.name, message, path, suffix=rule.name, **facts)


def _index_content(rule: _Rule, inputs: CheckInputs) -> bytes | None:
    """The index as the plan leaves it. None if it is absent, or must change and does not."""
    if rule.index in inputs.manifest.paths:
        return inputs.contents.get(rule.index)
    return None if rule.must_change else inputs.require_root().read(rule.index)


def _references(content: bytes, rule: _Rule) -> Container[str]:
    """Text to search by substring, an array by member or an object by key."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"{rule.index} is not valid UTF-8. Save it as UTF-8."
        raise AxiomError(Code.PROVIDER_FAILED, message, rule.index) from error
    if rule.json_pointer is None:
        return text
    target = _follow(rule.json_pointer, parse_json(text, Code.PROVIDER_FAILED, rule.index))
    if not isinstance(target, str | list | dict):
        message = (
            f'{rule.index} has no string, array or object at "{rule.json_pointer}". '
            "Add one, or correct the rule's jsonPointer."
        )
        raise AxiomError(Code.PROVIDER_FAILED, message, rule.index)
    return target


def _follow(pointer: str, value: Any) -> Any:
    """The value at an RFC 6901 pointer; None if there is none."""
    for token in pointer.split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and _ARRAY_INDEX.fullmatch(key) and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def _remedy(rule: _Rule, text: str, is_absent: bool) -> str:
    where = f" at {rule.json_pointer}" if rule.json_pointer else ""
    if is_absent:
        return f'Write {rule.index} in the same plan, with "{text}"{where}.'
    return f'Add "{text}" to that file{where}.'
