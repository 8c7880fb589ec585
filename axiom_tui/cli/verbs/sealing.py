"""`compile` and `check`."""

import sys
from typing import Any, BinaryIO, get_args

import click

from axiom_tui.cli import printing
from axiom_tui.cli.entry import REFUSED
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.verb import Call, verb
from axiom_tui.engine.compile import Storage
from axiom_tui.engine.plan_files import PlanFormat, read_plan
from axiom_tui.engine.prepare import prepare
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count, storable
from axiom_tui.review.checking import check
from axiom_tui.review.refs import read_document, resolve
from axiom_tui.review.sealing import seal
from axiom_tui.review.standing import standing_of


class _PlanFile(click.File):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-" and sys.stdin is None:
            self.fail("standard input is closed. Pipe a plan in, or name its file.", param, ctx)
        return super().convert(value, param, ctx)


@verb("compile")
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
def compile_verb(
    call: Call,
    plan: BinaryIO,
    format: PlanFormat | None,
    storage: Storage,
    agent: str | None,
    run: str | None,
) -> int:
    """Seal a JSON, YAML or .axm plan into the inbox. `-` is standard input."""
    parsed = read_plan(read_document(plan, "The plan"), getattr(plan, "name", None), format)
    bundle = seal(call.workspace, parsed, storage, agent, run)
    call.answer(bundle.to_wire())
    call.say(f"Sealed {parsed.name} ({count(len(parsed.artifacts), 'file')}) for review.")
    call.say(bundle.manifest_digest)
    _warn_if_blocked(call, bundle)
    call.say(f"Read it in the app, or with `axiom-tui show {short(bundle.manifest_digest)}`.")
    return 0


@verb("check")
@click.argument("ref")
@profile_option
def check_verb(call: Call, ref: str) -> int:
    """Run a plan's checks afresh."""
    bundle = resolve(call.store, ref).require_bundle()
    report = check(call.workspace, bundle)
    call.answer(report.to_wire())
    for line in printing.report_lines(report):
        call.write(line)
    if report.verdict == "pass":
        _warn_if_blocked(call, bundle)
    return 0 if report.verdict == "pass" else REFUSED


def _warn_if_blocked(call: Call, bundle: Bundle) -> None:
    """The checks know nothing of such things as a create over a file that exists."""
    if not call.as_json and standing_of(call.store, bundle.manifest_digest, bundle).waiting:
        try:
            prepare(call.store, bundle)
        except AxiomError as obstacle:
            call.say(f"It cannot be approved: {obstacle}", "red")
