"""The tools that change files: `axiom_apply` and `axiom_write`."""

from collections import Counter
from dataclasses import dataclass, replace
from posixpath import basename
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from axiom_tui.agents.mcp.arguments import BundleArguments, ExtraProfile, Root, bundle_to_check
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.dry_run import dry_run, require_profile
from axiom_tui.agents.mcp.submit import LOCK_MILLISECONDS, reply_with, submit
from axiom_tui.agents.mcp.tool import CHANGES_FILES, Hold, Reply, tool
from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import File, compile_draft, draft_of
from axiom_tui.engine.compile.sources import require_inline_size
from axiom_tui.model.branch import BranchRequest
from axiom_tui.model.bundle import Bundle, decode_base64
from axiom_tui.model.change import Version, Versions
from axiom_tui.model.digests import ABSENT, PREFIX, hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult, ApplyStatus
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_INLINE_BYTES
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors, require_writable_paths
from axiom_tui.model.report import Verdict
from axiom_tui.model.wire import Mode, Omittable, Text, Wire
from axiom_tui.review.gate.submit import put_up_for_review, receive
from axiom_tui.review.policy.waivers import check
from axiom_tui.review.privacy.redaction import redacted_command
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.fs.tree import Tree


class FileWrite(Wire):
    path: Annotated[Text, Field(description="Relative to the root, with forward slashes.")]
    content: Annotated[Omittable[Text], Field(description="The whole file, up to 256 KiB.")] = None
    encoding: Literal["utf8", "base64"] = "utf8"
    op: Literal["write", "delete"] = "write"
    mode: Annotated[Omittable[Mode], Field(description="By default a file keeps its mode.")] = None

    @model_validator(mode="after")
    def _content_unless_deleting(self) -> Self:
        if (self.content is None) != (self.op == "delete"):
            raise ValueError("a delete has no content, and a write needs it")
        return self


@dataclass(frozen=True)
class WriteRequest:
    files: dict[str, File | None]
    intent: str
    profile: str

    @classmethod
    def of(cls, writes: list[FileWrite], intent: str, profile: str | None) -> Self:
        files: dict[str, File | None] = {}
        for each in writes:
            path = each.path
            if problems := path_errors(path):
                message = f"The path {path[:200]} {PATH_ERROR_TEXT[problems[0]]}. Correct it."
                raise AxiomError(problems[0], message, path)
            if path in files:
                raise AxiomError(Code.INVALID_PLAN, f"{path} appears twice. Give it once.", path)
            files[path] = _file_of(each)
        require_writable_paths(files)
        return cls(files, intent, profile or "default")

    def compiled_against(self, tree: Tree) -> Compiled:
        return self._compiled(tree.versions(list(self.files)))

    def made(self, bundle: Bundle) -> bool:
        """Whether this request compiles to the bundle on the files that it was sealed against."""
        images = bundle.manifest.base
        if images.keys() != self.files.keys():
            return False
        base: Versions = {}
        for artifact in bundle.manifest.artifacts:
            image = images[artifact.path]
            base[artifact.path] = None if image == ABSENT else Version(image, int(artifact.mode, 8))
        return self._compiled(base).bundle.manifest_digest == bundle.manifest_digest

    def _compiled(self, base: Versions) -> Compiled:
        name = f"write {basename(min(self.files))}"
        return compile_draft(draft_of(name, self.intent, self.files, base, profile=self.profile))


def _file_of(write: FileWrite) -> File | None:
    if write.content is None:
        return None
    as_text = write.encoding == "utf8"
    try:
        content = write.content.encode() if as_text else decode_base64(write.content)
    except ValueError as error:
        message = f"The content of {write.path} is not valid base64. Encode it again."
        raise AxiomError(Code.INVALID_PLAN, message, write.path) from error
    require_inline_size(write.path, content, MAX_INLINE_BYTES)
    return File(content, None if write.mode is None else write.mode == "0755")


_LockTimeout = Annotated[int, Field(ge=0, le=600_000)]
_KeepBackups = Annotated[
    int, Field(ge=0, le=1000, description="Has no effect: every version is kept.")
]
_Confirmation = Annotated[Omittable[str], Field(description="The plan's whole manifestDigest.")]


class ApplyArguments(BundleArguments):
    confirm_digest: _Confirmation = None
    mode: Annotated[
        Literal["fs", "pr"],
        Field(description="`pr` commits to a new branch, and leaves the files."),
    ] = "fs"
    branch: Omittable[str] = None
    commit_message: Omittable[str] = None
    lock_timeout_ms: _LockTimeout = LOCK_MILLISECONDS
    keep_backups: _KeepBackups = 3


@tool(CHANGES_FILES, ApplyResult)
def apply(call: ToolCall, arguments: ApplyArguments) -> Reply | Hold:
    """Write a sealed plan. Give its manifestDigest as bundle and confirmDigest.

    It is written wholly or not at all. Where a person reviews, this waits for their decision; if
    it fails with details.reason `pending`, go on with axiom_review_wait. Safe to repeat.
    """
    project = call.project(arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, project)
    digest = bundle.manifest_digest
    if hex_of(arguments.confirm_digest or "") != hex_of(digest):
        message = f"Nothing was written: confirmDigest must be this plan's whole digest, {digest}"
        raise _mismatch(message, digest)
    require_profile(project, arguments.profile)
    receive(project.store, bundle, call.caller.agent, call.caller.session)
    request = None
    if arguments.mode == "pr":
        message = redacted_command(arguments.commit_message or "")
        request = BranchRequest.of(bundle, arguments.branch, message)
    return submit(call, project, digest, arguments.profile, arguments.lock_timeout_ms, request)


class WriteArguments(Wire):
    files: Annotated[list[FileWrite], Field(min_length=1, max_length=MAX_ARTIFACTS)]
    root: Root = None
    intent: Annotated[str, Field(description="Why, for the reviewer.")] = ""
    profile: ExtraProfile = None
    confirm_digest: _Confirmation = None
    lock_timeout_ms: _LockTimeout = LOCK_MILLISECONDS
    keep_backups: _KeepBackups = 3


class CheckSummary(Wire):
    verdict: Verdict
    profile: str
    findings: dict[str, int]


class WriteResult(ApplyResult):
    status: ApplyStatus | Literal["preview"]  # type: ignore[assignment]
    checks: Omittable[CheckSummary] = None
    next: Omittable[str] = None


@tool(CHANGES_FILES, WriteResult)
def write(call: ToolCall, arguments: WriteArguments) -> Reply | Hold:
    """Write or delete whole files. Call once to preview, then again with its manifestDigest as
    confirmDigest.

    The first call checks the files. The second repeats its arguments, and writes as axiom_apply
    would.
    """
    project = call.project(arguments.root)
    require_profile(project, arguments.profile)
    request = WriteRequest.of(arguments.files, arguments.intent, arguments.profile)
    confirmation = arguments.confirm_digest
    bundle = _sealed_before(project, request, confirmation) if confirmation else None
    if bundle is None:
        compiled = request.compiled_against(project.store.tree)
        bundle = compiled.bundle
        if confirmation is not None and hex_of(confirmation) != hex_of(bundle.manifest_digest):
            message = (
                "Nothing was written: the arguments or the files differ from those of the preview. "
                "Call axiom_write without confirmDigest for a new one."
            )
            raise _mismatch(message, bundle.manifest_digest)
        put_up_for_review(project.store, compiled, call.caller.agent, call.caller.session)
    if confirmation is None:
        return _preview(call, project, bundle)
    return _confirmed(call, project, bundle, arguments.lock_timeout_ms)


def _sealed_before(project: Project, request: WriteRequest, confirmation: str) -> Bundle | None:
    """The preview may be decided already: sealing it again would undo a rejection."""
    digest = PREFIX + hex_of(confirmation)
    if digest not in project.store.bundles.listing():
        return None
    plan = plan_state_of(project.store, digest)
    if plan.state != "stale" and plan.bundle and request.made(plan.bundle):
        return plan.bundle
    return None


def _preview(call: ToolCall, project: Project, bundle: Bundle) -> Reply:
    digest = bundle.manifest_digest
    plan = plan_state_of(project.store, digest, bundle)
    result = dry_run(project, plan, None, call.privacy(project))
    fields = dict(result) | {"checks": _checks(project, bundle)}
    if result.status == "applied":
        step = f"Nothing is written yet. Repeat this call with confirmDigest {digest}"
        fields |= {"status": "preview", "next": step}
    reply = reply_with(call, project.store, result)
    return replace(reply, document=WriteResult.model_validate(fields))


def _confirmed(
    call: ToolCall, project: Project, bundle: Bundle, lock_milliseconds: int
) -> Reply | Hold:
    digest = bundle.manifest_digest
    # Once the plan is written, its checks would only find that the tree has moved.
    is_waiting = plan_state_of(project.store, digest, bundle).state == "pending"
    checks = _checks(project, bundle) if is_waiting else None

    def with_checks(reply: Reply) -> Reply:
        document = WriteResult(**dict(reply.document), checks=checks, next=reply.advice)
        return replace(reply, document=document)

    outcome = submit(call, project, digest, None, lock_milliseconds)
    if isinstance(outcome, Reply):
        return with_checks(outcome)
    reply_to = outcome.reply_to
    return replace(outcome, reply_to=lambda store, answer: with_checks(reply_to(store, answer)))


def _checks(project: Project, bundle: Bundle) -> CheckSummary:
    report = check(project, bundle)
    counts: Counter[str] = Counter(finding.severity for finding in report.findings)
    return CheckSummary(verdict=report.verdict, profile=report.profile, findings=dict(counts))


def _mismatch(message: str, digest: str) -> AxiomError:
    return AxiomError(
        Code.CONFIRM_DIGEST_MISMATCH, message, manifestDigest=digest, reason="mismatch"
    )
