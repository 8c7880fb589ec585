"""`axiom-tui keygen`."""

import base64
import json
import os
import sys
from pathlib import Path

import click

from axiom_tui.agents.ancestry import require_no_agent
from axiom_tui.cli.options import folders, json_option
from axiom_tui.diff.visible import visible
from axiom_tui.engine.signing.keys import SigningKey
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.trust import TrustedKey
from axiom_tui.model.wording import storable
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.fs.atomic import sync
from axiom_tui.store.git.repo import ignored_among

_LONGEST_NAME = 200
_ANY_KEY = "axiom-signing-*.key"


@click.command("keygen")
@click.option(
    "--out",
    metavar="DIR",
    default=".",
    shell_complete=folders,
    help="The folder for the private key. Default: the current one.",
)
@click.option("--name", metavar="LABEL", type=storable, help="What reviewers see as the signer.")
@json_option
def keygen_command(out: str, name: str | None, as_json: bool) -> int:
    """Make an Ed25519 key with which to sign plans.

    The private key goes into a file that only you can read. What is printed is public, and always
    JSON: save it, and give that file to `axiom-tui trust add`.
    """
    require_no_agent(Path.cwd())
    if name is not None and not 1 <= len(name) <= _LONGEST_NAME:
        raise click.UsageError(f"--name needs 1 to {_LONGEST_NAME} characters.")
    key = SigningKey.generate()
    file = Path(out).expanduser().absolute() / f"axiom-signing-{key.keyid[:16]}.key"
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        is_in_a_checkout = _keep_out_of_git(file.resolve())
        _create(file, key.to_file())
    except OSError as error:
        if os.path.lexists(file):
            raise AxiomError(Code.EXISTS, f"{file} exists already. Try again.") from error
        message = f"No key was made in {file.parent}. {coded(error)}"
        raise AxiomError(Code.INVALID_INPUT, message) from error
    public = base64.b64encode(key.public).decode()
    entry = TrustedKey(keyid=key.keyid, alg="ed25519", public_key=public, name=name)
    document = {"publicEntry": entry.to_wire(), "privateKeyFile": str(file)}
    print(json.dumps(document, indent=None if as_json else 2))
    if is_in_a_checkout and not as_json:
        warning = (
            f"{file} is inside a repository. git ignores it, but an agent that works there can "
            "read it, and `git clean -x` deletes it. Move it elsewhere."
        )
        print(f"axiom-tui: {visible(warning)}", file=sys.stderr)
    return 0


def _keep_out_of_git(file: Path) -> bool:
    """Have git ignore the file before it exists. False if it is in no checkout."""
    checkout = checkout_around(str(file.parent))
    if checkout is None:
        return False
    if not ignored_among(file.parent, [file.name]):
        excludes = Path(checkout[2], "info", "exclude")
        excludes.parent.mkdir(exist_ok=True)
        with excludes.open("a") as rules:
            rules.write(f"\n{_ANY_KEY}\n")
    if not ignored_among(file.parent, [file.name]):
        message = (
            f"No key was made, since git cannot be kept from adding it in {file.parent}. "
            "Name a folder outside the repository with --out."
        )
        raise AxiomError(Code.INVALID_INPUT, message)
    return True


def _create(file: Path, content: bytes) -> None:
    with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
        try:
            opened.write(content)
            opened.flush()
            sync(opened.fileno())
        except OSError:
            file.unlink()
            raise
