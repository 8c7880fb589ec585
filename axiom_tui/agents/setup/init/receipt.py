"""What `init` remembers, so that `init --remove` can give back the very bytes."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from axiom_tui.agents.setup.entries.base import read_file
from axiom_tui.agents.setup.user_files import USER_RECEIPT
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import Batch

RECEIPT = "setup.json"
"""In the data folder."""


class FileReceipt(BaseModel):
    original: str | None
    """The file without our entries. None if there would be no file."""
    written: str
    """The SHA-256 of what `init` left."""
    replaced_axiom: bool = False


class Receipt(BaseModel):
    """Each project has one, and the user has one for the files in their home folder."""

    files: dict[str, FileReceipt] = {}
    made_folders: list[str] = []
    made_in_store: list[str] = []
    """Which of `.axiom/`, its ignore file and our folder in it were not there before."""
    without_user_settings: list[str] = []
    """The agents that were wired with `--no-user-settings`."""
    wired_at: str | None = None
    """Where the project was when `init` last ran."""
    needed_by: dict[str, list[str]] = {}
    """For each of the user's files, the projects that rely on it."""

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_defaults=True).encode()


def load_receipt(data: DataDir) -> Receipt:
    return _parsed(data.read(RECEIPT), data.shown(RECEIPT))


def load_user_receipt() -> Receipt:
    return _parsed(read_file(Path(USER_RECEIPT).expanduser()), USER_RECEIPT)


def save_receipt(data: DataDir, receipt: Receipt) -> None:
    if receipt == load_receipt(data):
        return
    if receipt == Receipt():
        data.remove(RECEIPT)
        return
    mode = data.make()  # a configuration file can hold tokens
    with Batch(data) as batch:
        batch.put(RECEIPT, receipt.to_json(), mode)


def _parsed(content: bytes | None, name: str) -> Receipt:
    try:
        return Receipt.model_validate_json(content or b"{}")
    except ValidationError as error:
        message = f"{name} is damaged. Delete it: `init --remove` then goes by the files alone."
        raise AxiomError(Code.INVALID_INPUT, message, name) from error
