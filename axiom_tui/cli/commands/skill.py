"""`skill` and its steps."""

import os
from pathlib import Path
from typing import IO, Any

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.extras.skills import lifecycle
from axiom_tui.extras.skills.skill import Skill
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code

_run_option = click.option(
    "--run",
    metavar="N",
    type=click.IntRange(1, 2**53),
    required=True,
    help="A verify run, by the number that `test` printed.",
)


@project_command("propose")
@click.argument("name")
@_run_option
@click.option("--description", help="What it is for.")
@click.option("--applicability", help="When an agent should use it.")
@click.option("--procedure", help="The steps, in Markdown.")
@click.option(
    "--procedure-file",
    metavar="FILE",
    type=click.File(encoding="utf-8-sig"),
    help="The same from a file; - is standard input.",
)
def _propose(
    call: CommandContext, name: str, run: int, procedure_file: IO[str] | None, **texts: str | None
) -> int:
    """Propose a skill, citing an applied plan's passing run at the current clean commit."""
    if procedure_file and texts["procedure"]:
        raise AxiomError(Code.USAGE, "Pass --procedure or --procedure-file, not both.")
    try:
        texts["procedure"] = procedure_file.read() if procedure_file else texts["procedure"]
    except UnicodeDecodeError as error:
        raise AxiomError(Code.INVALID_INPUT, "The procedure is not UTF-8. Save it so.") from error
    given = {key: text.strip() for key, text in texts.items() if text is not None}
    missing = [f"--{key}" for key in sorted(texts.keys() - given.keys())]
    if missing and name not in call.store.skills.names():
        raise AxiomError(Code.USAGE, f"A new skill needs {', '.join(missing)} as well.")
    return _report(call, lifecycle.propose(call.store, name, given, run))


@project_command("show")
@click.argument("name", required=False)
def _show(call: CommandContext, name: str | None) -> int:
    """Print a skill with its evidence, or list them all."""
    if name is None:
        _list(call)
        return 0
    skill = lifecycle.find(call.store, name)
    _report(call, skill)
    for role, citation in (("Proposed on", skill.source), ("Validated by", skill.validation)):
        if citation:
            plan, commit = short(citation.manifest_digest), short(citation.commit)
            call.say(f"{role} run {citation.run} of plan {plan}, at commit {commit}.")
    for line in output.quoted(skill.as_markdown().rstrip()):
        call.write(line)
    return 0


@project_command("validate")
@click.argument("name")
@_run_option
def _validate(call: CommandContext, name: str, run: int) -> int:
    """Cite a second, independent run."""
    return _report(call, lifecycle.validate(call.store, name, run))


@project_command("promote")
@click.argument("name")
@click.option(
    "--into",
    metavar="DIR",
    default=".ax-code/skill",
    show_default=True,
    help="The agent's folder of skills, such as .claude/skills.",
)
def _promote(call: CommandContext, name: str, into: str) -> int:
    """Recheck both runs, and propose the plan that creates SKILL.md."""
    root = call.project.root
    folder = Path(os.path.normpath(root / into))
    if not folder.is_relative_to(root):
        raise AxiomError(Code.CONTAINMENT, "--into is outside the project. Name a folder in it.")
    return _report(call, lifecycle.promote(call.store, name, folder.relative_to(root)))


@project_command("retire")
@click.argument("name")
def _retire(call: CommandContext, name: str) -> int:
    """Propose the plan that deletes an unchanged SKILL.md, or withdraw a candidate."""
    call.require_reviewer()
    return _report(call, lifecycle.retire(call.store, name, call.actor))


def _list(call: CommandContext) -> None:
    documents = [
        _document(call, lifecycle.find(call.store, each)) for each in call.store.skills.names()
    ]
    call.answer({"skills": documents})
    for document in documents:
        call.say(f"{document['status']:<9}  {document['name']}  {document['description']}")
    if not documents:
        call.say("No skills yet. See `axiom-tui skill propose --help`.")


def _report(call: CommandContext, skill: Skill) -> int:
    document, promotion = _document(call, skill), skill.promotion
    status = document["status"]
    call.answer(document)
    call.say(f"The skill {skill.name} is {status}. {lifecycle.next_step(status)}")
    if promotion and status in ("pending", "active", "retiring"):
        deletion = promotion.retirement if status == "retiring" else None
        call.say(f"{promotion.path}  {deletion or promotion.manifest_digest}")
    return 0


def _document(call: CommandContext, skill: Skill) -> dict[str, Any]:
    status = lifecycle.status_of(call.store, skill)
    return skill.model_dump(exclude={"withdrawn"}) | {"status": status}


skill_command = click.Group(
    "skill",
    [_propose, _show, _validate, _promote, _retire],
    help="Turn verified work into a SKILL.md that a person approves.",
    no_args_is_help=False,
)
