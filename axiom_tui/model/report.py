"""Check profiles and their reports."""

from typing import Annotated, Any, Literal

from pydantic import Field

from axiom_tui.model.wire import ApiVersion, Check, Digest, Omittable, Positive, Severity, Wire

PROFILE_NAME = r"^[a-z0-9][a-z0-9._-]{0,63}$"

Verdict = Literal["pass", "fail", "error"]
PreImageStatus = Literal["verified", "drifted", "unverified"]


class Limits(Wire):
    max_artifacts: Omittable[Positive] = None
    max_total_bytes: Omittable[Positive] = None
    max_blob_bytes: Omittable[Positive] = None


class FactSwitches(Wire):
    allow_repo: bool = True
    allow_guards: bool = False
    allow_plan_guards: Omittable[bool] = None


class Profile(Wire):
    api_version: ApiVersion
    kind: Literal["Profile"]
    name: Annotated[str, Field(pattern=PROFILE_NAME)]
    extends: Omittable[str] = None
    checks: list[Check]
    limits: Limits = Field(default_factory=Limits)
    facts: FactSwitches = Field(default_factory=FactSwitches)


class Finding(Wire):
    id: str
    severity: Severity
    predicate: str
    message: str
    path: Omittable[str] = None
    facts: dict[str, Any] = Field(default_factory=dict)

    @property
    def could_not_run(self) -> bool:
        return self.facts.get("__provider") is True

    @property
    def match(self) -> str | None:
        return str(self.facts["match"]) if "match" in self.facts else None

    @property
    def preexisting(self) -> bool:
        return self.facts.get("preexisting") is True

    @property
    def waiver(self) -> dict[str, Any] | None:
        """`decision`, `by`, `reason` and `plan`, if the finding was waived."""
        waiver = self.facts.get("waived")
        return waiver if isinstance(waiver, dict) else None

    @property
    def line(self) -> int | None:
        line = self.facts.get("line")
        return line if isinstance(line, int) else None


class ProviderRun(Wire):
    name: str
    status: Literal["ok", "skipped", "error"]
    ms: int | float


class CheckReport(Wire):
    api_version: ApiVersion
    kind: Literal["CheckReport"]
    manifest_digest: Digest
    profile: str
    verdict: Verdict
    findings: list[Finding]
    facts_digest: Digest
    duration_ms: int | float
    providers: list[ProviderRun]
    pre_image: Omittable[PreImageStatus] = None
