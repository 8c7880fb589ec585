"""A skill from its proposal to its retirement. Only an approved plan writes or deletes its file."""

from pathlib import PurePath
from typing import Literal

from axiom_tui.engine.compile.draft import File, compile_draft, draft_of
from axiom_tui.extras.skills.skill import Promotion, Skill, cite, cite_independently
from axiom_tui.model.change import Version
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import require_writable_paths
from axiom_tui.model.wording import storable
from axiom_tui.review.feedback.wait import amended_plan_state
from axiom_tui.review.gate.reject import dismiss
from axiom_tui.review.gate.submit import put_up_for_review
from axiom_tui.store.store import Store

SkillStatus = Literal["proposed", "validated", "pending", "active", "retiring", "retired"]

_NEXT_STEPS: dict[SkillStatus, str] = {
    "proposed": "Validate it with a second run.",
    "validated": "Promote it.",
    "pending": "Its plan waits in the inbox.",
    "active": "To change it, edit its file, or retire it and propose another.",
    "retiring": "The plan that deletes it waits in the inbox.",
    "retired": "That is final. Propose it under another name.",
}


def find(store: Store, name: str) -> Skill:
    record = store.skills.get(storable(name))
    if record is None:
        raise AxiomError(Code.NOT_FOUND, f"No skill is named {name}. See `axiom-tui skill show`.")
    return Skill.from_json(record, Code.JOURNAL_CORRUPT, f"The record of {name}")


def status_of(store: Store, skill: Skill) -> SkillStatus:
    """It follows the plans, so a rejection or a rollback takes a step back."""
    promotion = skill.promotion
    if skill.withdrawn:
        return "retired"
    if promotion and promotion.retirement:
        deletion = amended_plan_state(store, promotion.retirement)
        if deletion.state == "applied" or deletion.waiting:
            return "retiring" if deletion.waiting else "retired"
    if promotion:
        creation = amended_plan_state(store, promotion.manifest_digest)
        if creation.state == "applied" or creation.waiting:
            return "pending" if creation.waiting else "active"
    return "validated" if skill.validation else "proposed"


def next_step(status: SkillStatus) -> str:
    return _NEXT_STEPS[status]


def propose(store: Store, name: str, texts: dict[str, str], run: int) -> Skill:
    """Proposing a candidate again keeps the texts that are not given, and drops its validation."""
    earlier = {}
    if store.skills.get(storable(name)):
        skill = _require(store, name, "proposed", "validated")
        earlier = skill.model_dump(include={"description", "applicability", "procedure"})
    document = earlier | texts | {"name": name, "source": cite(store, run).to_wire()}
    return _save(store, Skill.from_wire(document, Code.INVALID_INPUT, "The proposal"))


def validate(store: Store, name: str, run: int) -> Skill:
    skill = _require(store, name, "proposed", "validated")
    _recheck(store, skill)
    validation = cite_independently(store, run, skill.source)
    return _save(store, skill.model_copy(update={"validation": validation}))


def promote(store: Store, name: str, folder: PurePath) -> Skill:
    skill = _require(store, name, "validated")
    assert skill.validation is not None
    _recheck(store, skill)
    cite_independently(store, skill.validation.run, skill.source)
    path, content = (folder / name / "SKILL.md").as_posix(), skill.as_markdown().encode()
    require_writable_paths([path])
    if store.tree.exists(path):
        message = f"{path} exists, and a promotion never overwrites. Use another name or --into."
        raise AxiomError(Code.EXISTS, message, path)
    intent = (
        f"Add the skill {name}, backed by verify runs {skill.source.run} and "
        f"{skill.validation.run} at commit {short(skill.source.commit)}."
    )
    digest = _seal(store, f"add-skill-{name}", intent, path, File(content), None)
    promotion = Promotion(path=path, digest=sha256_hex(content), manifest_digest=digest)
    return _save(store, skill.model_copy(update={"promotion": promotion}))


def retire(store: Store, name: str, actor: Actor) -> Skill:
    skill = _require(store, name, "proposed", "validated", "pending", "active")
    promotion, status = skill.promotion, status_of(store, skill)
    if promotion and status == "pending":
        dismiss(store, amended_plan_state(store, promotion.manifest_digest), actor)
    on_disk = store.tree.version(promotion.path) if promotion and status == "active" else None
    if promotion is None or on_disk is None:
        return _save(store, skill.model_copy(update={"withdrawn": True}))
    landed = amended_plan_state(store, promotion.manifest_digest).require_bundle()
    if on_disk.sha256 != landed.manifest.artifacts[0].sha256:
        message = (
            f"{promotion.path} has changed since it was approved, so it is left alone. "
            "Delete it yourself, then retire the skill."
        )
        raise AxiomError(Code.PREIMAGE_CHANGED, message, promotion.path)
    intent = f"Retire the skill {name}."
    digest = _seal(store, f"retire-skill-{name}", intent, promotion.path, None, on_disk)
    promotion = promotion.model_copy(update={"retirement": digest})
    return _save(store, skill.model_copy(update={"promotion": promotion}))


def _require(store: Store, name: str, *allowed: SkillStatus) -> Skill:
    skill = find(store, name)
    status = status_of(store, skill)
    if status not in allowed:
        raise AxiomError(Code.CONFLICT, f"The skill {name} is {status}. {next_step(status)}")
    return skill


def _recheck(store: Store, skill: Skill) -> None:
    try:
        cite(store, skill.source.run)
    except AxiomError as error:
        if error.code != Code.CONFLICT:
            raise
        again = f"`axiom-tui skill propose {skill.name} --run N` renews the proposal."
        raise AxiomError(error.code, f"{error.message} {again}") from error


def _seal(
    store: Store, name: str, intent: str, path: str, file: File | None, before: Version | None
) -> str:
    compiled = compile_draft(draft_of(name, intent, {path: file}, {path: before}))
    put_up_for_review(store, compiled)
    return compiled.bundle.manifest_digest


def _save(store: Store, skill: Skill) -> Skill:
    store.skills.save(skill.name, skill.to_json().decode())
    return skill
