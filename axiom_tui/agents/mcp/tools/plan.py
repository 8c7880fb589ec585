"""Tools that read, build and seal a Plan."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import Field, WithJsonSchema

from axiom_tui.agents.mcp.arguments import Root
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.plan_sessions import PlanSession
from axiom_tui.agents.mcp.schemas import full_schema_of
from axiom_tui.agents.mcp.tool import ACTS, READS, Reply, tool
from axiom_tui.engine.compile.compiler import Storage, compile_plan
from axiom_tui.engine.compile.formats.read import parse_axm
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import MAX_INTENT_LENGTH, Capability, Plan, PlanArtifact
from axiom_tui.model.wire import Check, Count, Digest, JsonObject, Omittable, PlanName, Wire
from axiom_tui.review.gate.submit import put_up_for_review

# The handlers validate these, so that a fault in a plan is ERR_INVALID_PLAN.
_PlanDocument = Annotated[Any, WithJsonSchema(full_schema_of(Plan))]
_PlanOrPart = Annotated[
    Any, WithJsonSchema({"type": "object", "description": "As for axiom_plan_compile."})
]
_Store = Annotated[Storage, Field(description="`cas` is needed above 4 MiB of content.")]

_Document = TypeVar("_Document", bound=Wire)

_NAMED_CODE = re.compile(r"\((ERR_[A-Z_]+)\)$")
_NEEDS_A_ROOT = (Code.PATCH_PREIMAGE, Code.BLOB_MISSING, Code.REF_OFFLINE)


class ValidateArguments(Wire):
    plan: _PlanOrPart


class PlanError(Wire):
    path: str
    message: str
    code: str


class Validation(Wire):
    ok: bool
    plan_digest: Omittable[Digest] = None
    errors: list[PlanError]


@tool(READS, Validation)
def plan_validate(call: ToolCall, arguments: ValidateArguments) -> Reply:
    """List a Plan's faults.

    The Plan is as for axiom_plan_compile, and is not sealed.
    """
    try:
        plan = _plan_from(arguments.plan)
    except AxiomError as error:
        return Reply(Validation(ok=False, errors=list(map(_fault, error.details["issues"]))))
    store = call.project(None).store if call.roots.sole else None
    try:
        manifest = compile_plan(plan, store, "cas").bundle.manifest
    except AxiomError as error:
        if store is None and error.code in _NEEDS_A_ROOT:
            return Reply(Validation(ok=True, errors=[]))
        places = {each.path: f"artifacts.{index}" for index, each in enumerate(plan.artifacts)}
        place = places.get(error.path or "", "artifacts")
        problem = PlanError(path=place, message=error.message, code=error.code.value)
        return Reply(Validation(ok=False, errors=[problem]))
    return Reply(Validation(ok=True, plan_digest=manifest.plan_digest, errors=[]))


class CompileArguments(Wire):
    plan: _PlanDocument
    store: _Store = "inline"
    root: Root = None


@tool(ACTS, Bundle)
def plan_compile(call: ToolCall, arguments: CompileArguments) -> Reply:
    """Seal a Plan for axiom_apply:
    {apiVersion:'axiom.dev/v2',kind:'Plan',name,intent,artifacts:[{path,op:create|overwrite|delete,source:{type:'inline',content}|{type:'patch',format:'unified',preImage:'sha256:<hex>',body}}]}

    It is sealed against the files as they are, and goes into the reviewer's inbox with its
    intent. No project file changes. A patch's preImage is the hash of today's file, which
    axiom_repo_snapshot gives. The result leaves out blobs that are private or hold a credential,
    and can still be passed on whole.
    """
    return _sealed(call, arguments.plan, arguments.store, arguments.root)


class BeginArguments(Wire):
    name: PlanName
    intent: Annotated[str, Field(max_length=MAX_INTENT_LENGTH)]
    profile: Omittable[Annotated[str, Field(min_length=1)]] = None
    capabilities: Omittable[list[Capability]] = None
    checks: Omittable[list[Check]] = None
    counter: Omittable[Count] = None
    metadata: Omittable[JsonObject] = None


@tool(ACTS, PlanSession)
def plan_begin(call: ToolCall, arguments: BeginArguments) -> Reply:
    """Begin a Plan in parts.

    It is for a Plan that is too large for one call. Go on with axiom_plan_add, and end with
    axiom_plan_seal.
    """
    return Reply(call.service.plan_sessions.begin(arguments.to_wire()))


class AddArguments(Wire):
    session_id: str
    artifacts: Annotated[list[_PlanOrPart], Field(min_length=1)]


@tool(ACTS, PlanSession)
def plan_add(call: ToolCall, arguments: AddArguments) -> Reply:
    """Add artifacts to a Plan.

    It takes the session that axiom_plan_begin began, and adds all of them or, on an error, none.
    """
    artifacts = [
        _document_from(PlanArtifact, document, f"Artifact {index}")
        for index, document in enumerate(arguments.artifacts)
    ]
    return Reply(call.service.plan_sessions.add(arguments.session_id, artifacts))


class SealArguments(Wire):
    session_id: str
    store: _Store = "inline"
    root: Root = None


@tool(ACTS, Bundle)
def plan_seal(call: ToolCall, arguments: SealArguments) -> Reply:
    """Seal a begun Plan.

    It does as axiom_plan_compile would. The session ends, even on an error.
    """
    document = call.service.plan_sessions.end(arguments.session_id)
    return _sealed(call, document, arguments.store, arguments.root)


class ParseArguments(Wire):
    source: str


class ParsedAxm(Wire):
    plan: Omittable[dict[str, Any]] = None
    diagnostics: list[dict[str, Any]]


@tool(READS, ParsedAxm)
def axm_parse(call: ToolCall, arguments: ParseArguments) -> Reply:
    """Turn .axm text into a Plan.

    Faults come as diagnostics with lines and columns.
    """
    plan, diagnostics = parse_axm(arguments.source)
    return Reply(ParsedAxm(plan=plan, diagnostics=diagnostics))


def _sealed(call: ToolCall, document: Any, storage: Storage, root: str | None) -> Reply:
    project = call.project(root)
    plan, withholding = _plan_from(document), call.withholding(project)
    patched = [each.path for each in plan.artifacts if each.source and each.source.type != "inline"]
    withholding.require_no_probing(plan.checks, patched)
    compiled = withholding.kept_out_of_the_cas(compile_plan(plan, project.store, storage))
    put_up_for_review(project.store, compiled, call.caller.agent, call.caller.session)
    advice = "Call axiom_apply with this manifestDigest as both bundle and confirmDigest."
    return Reply(withholding.for_its_author(compiled.bundle), advice)


def _plan_from(document: Any) -> Plan:
    return _document_from(Plan, document, "The plan")


def _document_from(model: type[_Document], document: Any, what: str) -> _Document:
    """The list of tools only outlines these, so a fault brings the whole schema."""
    try:
        return model.from_wire(document, Code.INVALID_PLAN, what)
    except AxiomError as error:
        error.details["schema"] = full_schema_of(model)
        raise


def _fault(issue: dict[str, str]) -> PlanError:
    named = _NAMED_CODE.search(issue["message"])
    code = named[1] if named and named[1] in list(Code) else Code.INVALID_PLAN.value
    return PlanError(path=issue["path"], message=issue["message"], code=code)
