"""What `init` remembers, so that `init --remove` can give back the very bytes."""

from pydantic import BaseModel, ValidationError

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.durable import Batch
from axiom_tui.store.private import make_review_folder
from axiom_tui.store.tree import Tree

RECEIPT = f"{layout.REVIEW}/setup.json"


class FileReceipt(BaseModel):
    original: str | None
    """The file without our entries. None if there would be no file."""
    written: str
    """The SHA-256 of what `init` left."""
    replaced_axiom: bool = False


class Receipt(BaseModel):
    files: dict[str, FileReceipt] = {}
    made_folders: list[str] = []
    made_in_store: list[str] = []
    """Which of `.axiom/`, its ignore file and our folder in it were not there before."""


def load_receipt(tree: Tree) -> Receipt:
    try:
        return Receipt.model_validate_json(tree.read(RECEIPT) or b"{}")
    except ValidationError as error:
        message = f"{RECEIPT} is damaged. Delete it: `init --remove` then goes by the files alone."
        raise AxiomError(Code.INVALID_INPUT, message, RECEIPT) from error


def save_receipt(tree: Tree, receipt: Receipt) -> None:
    if receipt == load_receipt(tree):
        return
    if receipt == Receipt():
        tree.remove(RECEIPT)
        return
    mode = make_review_folder(tree)  # a configuration file can hold tokens
    with Batch(tree) as batch:
        batch.put(RECEIPT, receipt.model_dump_json(indent=2).encode(), mode)
