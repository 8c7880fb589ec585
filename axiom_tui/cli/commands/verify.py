"""`axiom-tui verify`."""

import os
from typing import Any

import click

from axiom_tui.cli import completion
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.engine.signing.keys import key_label, real_keyid
from axiom_tui.engine.signing.verification import SignatureReport, signature_report
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import local_time
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.refs import resolve
from axiom_tui.store.store import Store
from axiom_tui.store.trust.files import EMPTY, load_trust_store

_DAMAGE = (Code.DIGEST_MISMATCH, Code.INVALID_MANIFEST, Code.NOT_CANONICAL)


@project_command("verify")
@click.argument("ref", required=False, shell_complete=completion.any_change)
def verify_command(call: CommandContext, ref: str | None) -> int:
    """Check the history, the stored plans and the saved files for damage.

    With REF, a bundle file or a plan's digest, verify that plan's hashes and signatures instead.
    """
    return _verify_store(call) if ref is None else _verify_bundle(call, ref)


def _verify_store(call: CommandContext) -> int:
    verification = verify(call.store)
    call.answer(verification.to_wire())
    for path, message, _ in verification.damage:
        call.say(f"{path}: {message}", "red")
    if entry := verification.first_bad:
        name = entry.label or entry.event
        call.say(f"The first bad entry is {name}, of {local_time(entry.at)}.", "red")
    counts = ", ".join(f"{what} {number:,}" for what, number in verification.counts.items())
    call.say(f"Checked: {counts}.")
    problems = len(verification.damage)
    call.say(f"{count(problems, 'problem')}." if problems else "Everything is whole.")
    return REFUSED if problems else 0


def _verify_bundle(call: CommandContext, ref: str) -> int:
    try:
        bundle = _bundle_named(call.store, ref)
        missing = _missing_from(call.store, bundle)
    except AxiomError as error:
        if error.code not in _DAMAGE:
            raise
        canonical = error.code == Code.DIGEST_MISMATCH
        facts = {"ok": False, "canonical": canonical, "signed": False, "missing": []}
        call.answer(facts | {"errors": [error.to_wire()], "signatures": None})
        call.say(error.message, "red")
        return REFUSED
    signatures = signature_report(bundle, call.store.tree)
    answer: dict[str, Any] = {
        "ok": signatures is None or signatures.ok,
        "manifestDigest": bundle.manifest_digest,
        "canonical": True,
        "signed": bool(signatures and signatures.keyids),
        "missing": missing,
        "errors": [],
        "signatures": signatures and signatures.to_wire(),
    }
    call.answer(answer)
    call.say(f"{bundle.manifest.name} matches its digest, {bundle.manifest_digest}")
    for path in missing:
        call.say(f"The content of {path} is neither in the bundle nor stored here.", "yellow")
    _tell_signatures(call, signatures)
    return 0 if answer["ok"] else REFUSED


def _bundle_named(store: Store, ref: str) -> Bundle:
    """A file is judged by the signatures in it alone."""
    bundle = resolve(store, ref).require_bundle()
    return bundle if os.path.isfile(ref) else store.bundles.with_signatures(bundle)


def _missing_from(store: Store, bundle: Bundle) -> list[str]:
    missing = []
    for artifact in (each for each in bundle.manifest.artifacts if each.sha256):
        try:
            store.bundles.content(bundle, artifact)
        except AxiomError as error:
            if error.code in _DAMAGE:
                raise
            missing.append(artifact.path)
    return missing


def _tell_signatures(call: CommandContext, signatures: SignatureReport | None) -> None:
    if signatures is None:
        call.say("This project has no trust store, so no signature was verified.")
        return
    trust = load_trust_store(call.store.tree) or EMPTY
    names = {real_keyid(key): key.name for key in trust.keys}
    for keyid in signatures.keyids:
        call.say(f"Signed by {key_label(keyid, names.get(keyid))}.", "green")
    for finding in signatures.findings:
        call.say(finding.message, "red")
    if signatures.keyids and not signatures.ok:
        call.say("It does not verify, since every signature must be a trusted one.", "red")
