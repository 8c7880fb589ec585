"""`expr.cel` and `expr.cedar`: rules that a profile or a plan writes in a policy language.

Few projects have such rules, so what evaluates them is imported on demand.
"""

import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from axiom_tui.engine.checks.findings import no_worse_than, violation
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import Omittable, Severity
from axiom_tui.model.wording import shortened

_PERMIT_ALL = "permit(principal, action, resource);"
_QUOTED_CHARACTERS = 200


class Needs(NamedTuple):
    """What a rule can see besides the manifest. It is given nothing else."""

    content: bool
    repo: bool
    package_json: bool = False


class Expression(Predicate):
    message: Omittable[Annotated[str, Field(max_length=2000)]] = None
    severity: Omittable[Severity] = None

    @abstractmethod
    def needs(self) -> Needs: ...

    def _finding(self, message: str, path: str | None = None, **facts: Any) -> Finding:
        finding = violation(self.name, self.message or message, path, **facts)
        return no_worse_than(finding, self.severity or "error")


class Cel(Expression):
    name = "expr.cel"

    expression: Annotated[str, Field(min_length=1, max_length=4096)]

    def needs(self) -> Needs:
        from axiom_tui.engine.checks.expressions.cel_syntax import parse, variable_uses

        uses = set(variable_uses(parse(self.expression)))
        names = {name for name, _ in uses}
        package_json = bool(uses & {("repo", None), ("repo", "packageJson")})
        return Needs("content" in names, "repo" in names, package_json)

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        try:
            holds = self._holds(inputs)
        except (AxiomError, OSError) as error:
            cause, facts = coded(error), {"expression": self.expression}
            raise AxiomError(cause.code, cause.message, cause.path, facts=facts) from error
        if not holds:
            message = f"This must be true: {shortened(self.expression, _QUOTED_CHARACTERS)}"
            yield self._finding(message, expression=self.expression)

    def _holds(self, inputs: CheckInputs) -> bool:
        from axiom_tui.engine.checks.expressions import libraries, process, variables
        from axiom_tui.engine.checks.expressions.cel_program import program_of
        from axiom_tui.engine.checks.expressions.cel_syntax import parse
        from axiom_tui.engine.checks.expressions.protocol import CelRequest

        program, needs = program_of(parse(self.expression)), self.needs()
        libraries.CEL.require()
        manifest = inputs.manifest.to_wire()
        content = variables.content_of(inputs) if needs.content else {}
        values = {"manifest": manifest, "artifacts": manifest["artifacts"], "content": content}
        if needs.repo:
            values["repo"] = variables.repo_of(inputs, needs.package_json)
        request = CelRequest(program, values)
        return bool(process.evaluate(request, inputs, variables.text_bytes(content)))


class Cedar(Expression):
    name = "expr.cedar"

    policies: Annotated[str, Field(min_length=1, max_length=65536)]
    mode: Literal["forbid", "permit"] = "forbid"

    def needs(self) -> Needs:
        words = set(re.findall(r"\w+", self.policies, re.ASCII))
        return Needs("text" in words, bool(words & {"exists", "repo"}))

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        from axiom_tui.engine.checks.expressions import libraries, process, variables
        from axiom_tui.engine.checks.expressions.cedar_requests import cedar_request

        libraries.CEDAR.require()
        needs, policies = self.needs(), self.policies.removeprefix("\ufeff")
        if self.mode == "forbid":
            policies += f"\n{_PERMIT_ALL}"  # last, so that the author's policies keep their ids
        content = variables.content_of(inputs) if needs.content else {}
        repo = variables.repo_of(inputs, needs.package_json) if needs.repo else None
        request = cedar_request(policies, inputs.bundle, content, repo)
        denied = process.evaluate(request, inputs, variables.text_bytes(content))
        for path, reason in denied.items():
            if reason:
                message = f"{path} is forbidden by the Cedar {', '.join(reason)}."
            else:
                message = f"No Cedar policy permits this change to {path}."
            yield self._finding(message, path, mode=self.mode, reason=reason)
