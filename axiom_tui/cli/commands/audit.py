"""`axiom-tui audit`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from axiom_tui.cli.context import paint
from axiom_tui.cli.launch import root_from
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import json_option, outer_root, root_option
from axiom_tui.diff.visible import visible
from axiom_tui.model.wording import count, shortened, storable
from axiom_tui.review.audit.result import AuditedCommit, Status
from axiom_tui.review.audit.run import Rules, audit

_LABELS: dict[Status, str] = {
    "reviewed": "reviewed",
    "changed": "changed since its review",
    "script": "decided by a script",
    "no-record": "no record",
    "exempt": "exempt",
    "merge": "clean merge",
    "empty": "empty",
}
_MOST_SUBJECT = 72
_INDENT = " " * 6


@click.command("audit")
@click.argument("revisions", metavar="RANGE")
@click.option("--allow-scripts", is_flag=True, help="Admit scripts and automatic approvals.")
@click.option("--signed", is_flag=True, help="Also require git's signature by an allowed signer.")
@click.option(
    "--allowed-signers",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The allowed SSH signers. Default: git's gpg.ssh.allowedSignersFile.",
)
@click.option(
    "--exempt",
    metavar="COMMIT",
    multiple=True,
    help="Admit this commit, which a person wrote. Repeat it for more.",
)
@click.option(
    "--exempt-signer",
    "exempt_signers",
    metavar="SIGNER",
    multiple=True,
    help="Admit commits with an Axiom-Exempt trailer that this allowed signer signed.",
)
@root_option
@json_option
def audit_command(
    revisions: str,
    allow_scripts: bool,
    signed: bool,
    allowed_signers: Path | None,
    exempt: tuple[str, ...],
    exempt_signers: tuple[str, ...],
    root: str | None,
    as_json: bool,
) -> int:
    """Say which commits of a range, such as main..HEAD, were reviewed.

    It needs only a clone, and exits with 1 unless a person reviewed every change. Anyone can write
    a trailer, so without --signed the answer is a record and no proof.
    """
    if allowed_signers and not (signed or exempt_signers):
        raise click.UsageError("--allowed-signers needs --signed or --exempt-signer.")
    given = outer_root() if root is None else root
    folder = Path.cwd() if given is None else root_from(given).absolute()
    signers = allowed_signers and allowed_signers.absolute()
    rules = Rules(allow_scripts, signed, signers, exempt, exempt_signers)
    audited = audit(folder, revisions, rules)
    passes = all(each.passes for each in audited)
    if as_json:
        counts = Counter(each.status for each in audited)
        document = {
            "range": storable(revisions),
            "ok": passes,
            "allowScripts": allow_scripts,
            "signed": signed,
            "counts": {status: counts[status] for status in _LABELS},
            "commits": [each.to_wire() for each in audited],
        }
        print(json.dumps(document))
    elif audited:
        print(*_commit_lines(audited), "", *_summary_lines(audited, rules), sep="\n")
    else:
        print(f"{visible(revisions)} holds no commits.")
    return 0 if passes else REFUSED


def _commit_lines(audited: list[AuditedCommit]) -> Iterator[str]:
    width = max(len(_LABELS[each.status]) for each in audited)
    for each in audited:
        mark = paint("ok  ", "green") if each.passes else paint("FAIL", "red")
        label = paint(_LABELS[each.status].ljust(width), "yellow" if each.exemption else None)
        subject = visible(shortened(each.commit.subject, _MOST_SUBJECT))
        yield f"{mark}  {each.commit.id[:10]}  {label}  {subject}".rstrip()
        yield from (_INDENT + visible(line) for line in _detail_lines(each))


def _detail_lines(audited: AuditedCommit) -> Iterator[str]:
    for actor in audited.review.approvers:
        yield f"Approved by {actor._replace(name=actor.name or 'someone')}"
    if audited.signature and not audited.signature.problem:
        yield f"Signed by {audited.signature.signer}"
    yield from audited.notes


def _summary_lines(audited: list[AuditedCommit], rules: Rules) -> Iterator[str]:
    counts = Counter(each.status for each in audited)
    parts = [f"{label} {counts[status]:,}" for status, label in _LABELS.items() if counts[status]]
    yield f"{count(len(audited), 'commit')}: {', '.join(parts)}."
    if failing := sum(not each.passes for each in audited):
        yield paint(f"The audit fails for {count(failing, 'commit')}.", "red")
        if unsigned := sum(bool(each.signature and each.signature.problem) for each in audited):
            yield f"An allowed signature is missing from {count(unsigned, 'commit')}."
        if counts["script"] and not rules.allow_scripts:
            yield "--allow-scripts admits what a script decided."
    else:
        caveat = "" if rules.signed else " Without --signed, that is a record and no proof."
        yield paint("The audit passes.", "green") + caveat
