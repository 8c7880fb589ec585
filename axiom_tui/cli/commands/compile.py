"""`axiom-tui compile`."""

import sys
from typing import Any, BinaryIO, get_args

import click

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import warn_if_blocked
from axiom_tui.engine.compile.compiler import Storage
from axiom_tui.engine.compile.formats.read import PlanFormat, read_plan
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count, storable
from axiom_tui.review.gate.submit import seal
from axiom_tui.review.state.refs import read_document


class _PlanFile(click.File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-" and sys.stdin is None:
            self.fail("standard input is closed. Pipe a plan in, or name its file.", param, ctx)
        return super().convert(value, param, ctx)


@project_command("compile")
@click.argument("plan", type=_PlanFile("rb"))
@click.option(
    "--format",
    type=click.Choice(get_args(PlanFormat)),
    help="The plan's format. By default its extension decides, else its first token.",
)
@click.option(
    "--store",
    "storage",
    type=click.Choice(["inline", "cas"]),
    default="inline",
    help="Where the contents go: into the bundle (up to 4 MiB) or into .axiom/cas.",
)
@click.option("--agent", metavar="NAME", type=storable, help="Which agent is asking.")
@click.option(
    "--run",
    metavar="ID",
    type=storable,
    help="Its run. Supersedes the run's plans for the same files.",
)
def compile_command(
    call: CommandContext,
    plan: BinaryIO,
    format: PlanFormat | None,
    storage: Storage,
    agent: str | None,
    run: str | None,
) -> int:
    """Propose a JSON, YAML or .axm plan for review. `-` is standard input."""
    parsed = read_plan(read_document(plan, "The plan"), getattr(plan, "name", None), format)
    bundle = seal(call.project, parsed, storage, agent, run)
    call.answer(bundle.to_wire())
    call.say(f"Proposed {parsed.name} ({count(len(parsed.artifacts), 'file')}) for review.")
    call.say(bundle.manifest_digest)
    warn_if_blocked(call, bundle)
    call.say(f"Read it in the app, or with `axiom-tui show {short(bundle.manifest_digest)}`.")
    return 0
