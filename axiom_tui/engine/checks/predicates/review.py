"""The predicates of the `review` profile. They are ours: AXIOM cannot run them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pydantic import Field

from axiom_tui.engine.checks.credentials.credential import Confidence, Kind
from axiom_tui.engine.checks.credentials.scan import Secret, secrets_in
from axiom_tui.engine.checks.env_files import is_env_file
from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.engine.checks.predicates.content import NoSecrets
from axiom_tui.engine.checks.secrets import match_fingerprint
from axiom_tui.model.digests import salted
from axiom_tui.model.report import Finding
from axiom_tui.model.wording import count

if TYPE_CHECKING:
    from axiom_tui.store.git.ignore import GitIgnores

_IF_NEW = "Read it from the environment, or use a placeholder."
_IF_OLD = "If it is real, replace it."


class _WithExceptions(Predicate):
    allow_paths: list[str] = Field(default_factory=list)

    def covers(self, other: Self) -> bool:
        return set(self.allow_paths) <= set(other.allow_paths)


class NoEnvFiles(_WithExceptions):
    name = "path.noEnvFiles"

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        allowed = GlobSet(self.allow_paths)
        for artifact in inputs.artifacts():
            path = artifact.path
            if not is_env_file(path) or allowed.matches(path):
                continue
            if artifact.op == "delete":
                message = f"{path} holds the project's own settings and secrets. Do not delete it."
            else:
                message = (
                    f"{path} is for the project's own settings and secrets. "
                    "Leave it alone, and put new settings in .env.example."
                )
            yield violation(self.name, message, path, op=artifact.op)


class NoNewSecrets(_WithExceptions):
    name = "content.noNewSecrets"

    disable: list[str] = Field(default_factory=list)

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        allowed, earlier = GlobSet(self.allow_paths), _EarlierSecrets(inputs)
        for path in inputs.written_paths():
            if allowed.matches(path):
                continue
            if path in inputs.unreadable:
                yield inputs.unreadable_finding(self.name, path)
            elif path in inputs.contents:
                yield from self._inspect(path, inputs, earlier)

    def covers(self, other: Self) -> bool:
        return super().covers(other) and set(self.disable) <= set(other.disable)

    def _inspect(
        self, path: str, inputs: CheckInputs, earlier: "_EarlierSecrets"
    ) -> Iterator[Finding]:
        secrets = [
            each
            for each in secrets_in(inputs.contents[path], path)
            if each.confidence is Confidence.SURE and each.kind.name not in self.disable
        ]
        # That is where secrets belong, and the write itself is `path.noEnvFiles`'s to report.
        if not secrets or (is_env_file(path) and earlier.is_ignored(path)):
            return
        own = _values(inputs.replaced_content(path), path)
        groups: dict[tuple[Kind, bool], list[Secret]] = defaultdict(list)
        for each in secrets:
            is_new = each.value not in own and each.value not in earlier.moved
            groups[each.kind, is_new].append(each)
        for (_, is_new), group in groups.items():
            yield self._finding(path, group, is_new, inputs.salt)

    def _finding(self, path: str, secrets: list[Secret], is_new: bool, salt: str) -> Finding:
        kind, line = secrets[0].kind, secrets[0].line
        match = salted(match_fingerprint({each.value for each in secrets}), salt)
        facts = {"pattern": kind.name, "line": line, "match": match}
        found = f"Line {line} of {path} {'adds' if is_new else 'has'} what looks like "
        found += kind.description
        if others := len({each.line for each in secrets}) - 1:
            found += f", as {'does' if others == 1 else 'do'} {count(others, 'more line')}"
        return Finding(
            # AXIOM's scan gives the same secrets the same id and match, so one waiver serves both.
            id=f"{NoSecrets.name}.{kind.name}",
            severity="error" if is_new else "warn",
            predicate=self.name,
            message=f"{found}. {_IF_NEW if is_new else _IF_OLD}",
            path=path,
            facts=facts if is_new else facts | {"preexisting": True},
        )


def _values(content: bytes, path: str) -> set[bytes]:
    return {each.value for each in secrets_in(content, path)}


class _EarlierSecrets:
    """What the plan's other files held. It is worked out only once a secret has been found."""

    def __init__(self, inputs: CheckInputs) -> None:
        self._inputs = inputs

    @cached_property
    def moved(self) -> set[bytes]:
        """The secrets that leave a shared file. One that leaves a private file is laid open."""
        inputs, moved = self._inputs, set()
        for path in inputs.paths():
            held = _values(inputs.replaced_content(path), path)
            if held and not is_env_file(path) and not self.is_ignored(path):
                moved |= held - _values(inputs.contents.get(path, b""), path)
        return moved

    def is_ignored(self, path: str) -> bool:
        return self._inputs.has_root and self._ignores.matches(path, is_folder=False)

    @cached_property
    def _ignores(self) -> "GitIgnores":
        from axiom_tui.store.git.ignore import GitIgnores  # slow to load, and seldom needed

        return GitIgnores(self._inputs.require_root().root)
