"""`axiom-tui sign`."""

import json
import os
import stat
from pathlib import Path

import click

from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.cli import completion, output
from axiom_tui.cli.launch import root_from
from axiom_tui.cli.options import json_option, outer_option, outer_root, root_option
from axiom_tui.engine.signing.envelopes import signatures_after_signing
from axiom_tui.engine.signing.keys import SigningKey, key_label
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_SAFE_INTEGER
from axiom_tui.model.trust import require_root_id
from axiom_tui.review.edit.sign import sign_plan
from axiom_tui.review.policy.signers import signers_of, trust_store_of
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import read_document, resolve
from axiom_tui.store.bundles import parse_bundle
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import Tree

_KEY_VARIABLE = "AXIOM_SIGNING_KEY"
_MOST_KEY_BYTES = 16 * 1024


@click.command("sign")
@click.argument("ref", shell_complete=completion.waiting_plans)
@click.option(
    "--key-file", type=click.Path(), help=f"The private key. Default: ${_KEY_VARIABLE} holds it."
)
@click.option(
    "--root-id",
    metavar="ID",
    help="Sign for this project only. Default for a waiting plan: the trust store's.",
)
@click.option(
    "--counter",
    metavar="N",
    type=click.IntRange(0, MAX_SAFE_INTEGER),
    help="Give a waiting plan this counter first. That changes its digest.",
)
@click.option("-o", "--out", type=click.Path(), help="Write the signed bundle to this file.")
@click.option("--keyless", is_flag=True, hidden=True)
@root_option
@json_option
def sign_command(
    ref: str,
    key_file: str | None,
    root_id: str | None,
    counter: int | None,
    out: str | None,
    keyless: bool,
    root: str | None,
    as_json: bool,
) -> int:
    """Sign a plan that waits, or a bundle file in place. That does not approve it.

    REF is the start of a digest from `list`, or the file. A file needs no project.
    """
    is_a_file = os.path.isfile(ref)
    folder = Path.cwd() if is_a_file else root_from(outer_root() if root is None else root)
    require_no_agent(folder.resolve())
    if keyless:
        message = "axiom-tui makes no keyless signatures. Make a key with `axiom-tui keygen`."
        raise AxiomError(Code.KEYLESS_UNAVAILABLE, message)
    if is_a_file and counter is not None:
        raise click.UsageError("--counter is for a plan that waits. Put `counter` into the plan.")
    if root_id is not None:
        require_root_id(root_id)
    key = _signing_key(key_file)
    if out is not None:
        _require_replaceable(out, key_file)
    doubts: list[str] = []
    if is_a_file:
        bundle, out = _signed_file(ref, key, root_id), out or ref
    else:
        with Project(folder, outer_option("profile")) as project:
            root_id = root_id or trust_store_of(project).root_id
            bundle = sign_plan(project.store, resolve(project.store, ref), key, root_id, counter)
            signers = signers_of(project, plan_state_of(project.store, bundle.manifest_digest))
            doubts = [e.message for e in signers if e.keyid == key.keyid and e.status != "trusted"]
    if out is not None:
        _write(bundle, out, like=ref if is_a_file else None)
    digest = bundle.manifest_digest
    document = {
        "manifestDigest": digest,
        "keyid": key.keyid,
        "signatures": len(bundle.signatures or ()),
        **({"rootId": root_id, "bound": True} if root_id else {}),
        "out": out,
    }
    bound = f", for {root_id}" if root_id else ""
    what = f"{bundle.manifest.name} ({short(digest)})"
    sentence = f"Signed {what} with {key_label(key.keyid, None)}{bound}."
    output.answer_as_axiom(document, [sentence, *doubts], as_json)
    return 0


def _signing_key(key_file: str | None) -> SigningKey:
    if key_file is None:
        if not (text := os.environ.get(_KEY_VARIABLE, "").strip()):
            message = f"There is no key to sign with. Pass --key-file, or set {_KEY_VARIABLE}."
            raise AxiomError(Code.NOT_FOUND, message)
        return SigningKey.from_text(text, _KEY_VARIABLE)
    try:
        with open(key_file, "rb") as file:
            data = file.read(_MOST_KEY_BYTES)
    except OSError as error:
        # It does not repeat the path, which may be the key itself, given by mistake.
        message = f"The key file cannot be read: {error.strerror}. Check the path of --key-file."
        raise AxiomError(Code.NOT_FOUND, message) from error
    return SigningKey.from_text(data.decode(json.detect_encoding(data), "replace"), key_file)


def _signed_file(path: str, key: SigningKey, root_id: str | None) -> Bundle:
    try:
        with open(path, "rb") as file:
            bundle = parse_bundle(read_document(file, path), path)
    except OSError as error:
        raise AxiomError(Code.INVALID_INPUT, coded(error).message) from error
    return bundle.model_copy(update={"signatures": signatures_after_signing(bundle, key, root_id)})


def _require_replaceable(out: str, key_file: str | None) -> None:
    if out in ("", "-") or (os.path.exists(out) and not os.path.isfile(out)):
        raise click.UsageError("--out needs the name of a file.")
    if key_file and os.path.exists(out) and os.path.samefile(out, key_file):
        raise click.UsageError("--out names the private key, which would be lost.")


def _write(bundle: Bundle, out: str, like: str | None) -> None:
    """In one step. It holds the files' contents, so it is as private as where it came from."""
    target = Path(out).resolve()
    text = f"{json.dumps(bundle.to_wire(), indent=2, ensure_ascii=False)}\n"
    try:
        model = target if target.exists() else like
        mode = stat.S_IMODE(os.stat(model).st_mode) if model else 0o600
        with Batch(Tree(target.parent)) as batch:
            batch.put(target.name, text.encode(), mode)
    except OSError as error:
        message = f"{out} cannot be written: {error.strerror}. Name another file with --out."
        raise AxiomError(Code.INVALID_INPUT, message) from error
