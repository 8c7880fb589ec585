"""The rules for the text of a path in a plan."""

import re
import unicodedata
from collections.abc import Iterable

from axiom_tui.model.errors import AxiomError, Code

MAX_PATH_UNITS = 1024
POLICY_NAMES = ("axiom.json", "gate-profile.json", "profiles", "trust")
"""What people keep in `.axiom/`. The rest of it is runtime data."""

# Nearly every path: ASCII words and inner dots, with no part that begins like a device.
_PLAIN_PART = r"(?!con|prn|aux|nul|com|lpt)[\w.-]*[\w-]"
_PLAINLY_FINE = re.compile(f"(?:{_PLAIN_PART}/)*+{_PLAIN_PART}", re.ASCII | re.IGNORECASE)
_NOT_RELATIVE = re.compile(r"^/|^[A-Za-z]:|\\")
_INVALID_CHAR = re.compile(r'[<>:"|?*\x00-\x1f\x7f]')
_BAD_SEGMENT = re.compile(r"(?:^|[/. ])(?:/|\Z)")
_DEVICE = re.compile(
    r"(?:^|/)[\s\ufeff]*(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³])[\s\ufeff]*"
    r"(?:[./]|\Z)",
    re.IGNORECASE,
)
# NTFS also opens these directories by a short name, and HFS+ ignores some characters in a name.
_RESERVED_DIRECTORY = re.compile(r"(?:^|/)(?:\.git|\.axiom|(?:git|axiom)~[0-9]+)(?:/|\Z)")
_IGNORED_BY_HFS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_LINE_SEPARATOR = re.compile("[\u2028\u2029]")

PATH_ERROR_TEXT = {
    Code.PATH_NOT_RELATIVE_POSIX: "must be relative and use forward slashes",
    Code.PATH_NOT_NFC: "must be in Unicode form NFC",
    Code.PATH_INVALID_CHAR: 'must not hold control characters or any of < > : " | ? *',
    Code.PATH_SEGMENT: "must be 1 to 1024 characters, with no part that is empty, `.` or `..`, "
    "or ends in a dot or space",
    Code.PATH_RESERVED_NAME: "must not use a Windows device name such as CON or NUL",
}


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def path_errors(path: str) -> list[Code]:
    """Every rule of AXIOM's that the path breaks, in AXIOM's order."""
    if _PLAINLY_FINE.fullmatch(path) and len(path) <= MAX_PATH_UNITS:
        return []
    errors = []
    if not 1 <= utf16_length(path) <= MAX_PATH_UNITS:
        errors.append(Code.PATH_SEGMENT)
    if _NOT_RELATIVE.search(path):
        errors.append(Code.PATH_NOT_RELATIVE_POSIX)
    if not unicodedata.is_normalized("NFC", path):
        errors.append(Code.PATH_NOT_NFC)
    if _INVALID_CHAR.search(path):
        errors.append(Code.PATH_INVALID_CHAR)
    if Code.PATH_SEGMENT not in errors and _BAD_SEGMENT.search(path):
        errors.append(Code.PATH_SEGMENT)
    if _DEVICE.search(path):
        errors.append(Code.PATH_RESERVED_NAME)
    return errors


def parents_of(path: str) -> list[str]:
    """The directories above a path, outermost first."""
    segments = path.split("/")
    return ["/".join(segments[:depth]) for depth in range(1, len(segments))]


def require_writable_paths(paths: Iterable[str]) -> None:
    """Refuse well-formed paths that the gate never writes, alone or together."""
    by_folded: dict[str, str] = {}
    for path in paths:
        _require_unreserved(path)
        twin = by_folded.setdefault(path.lower(), path)
        if twin != path:
            message = f"{twin} and {path} differ only in letter case. Ask for a plan with one."
            raise AxiomError(Code.PATH_CASE_COLLISION, message, path)
    for folded, path in by_folded.items():
        for parent in parents_of(folded):
            if parent in by_folded:
                message = (
                    f"{by_folded[parent]} would be both a file and the folder of {path}. "
                    "Ask for two plans, one after the other."
                )
                raise AxiomError(Code.TARGET_TYPE, message, path)


def _require_unreserved(path: str) -> None:
    if _LINE_SEPARATOR.search(path):
        message = f"{path} holds a line separator, which path rules miss. Ask for another name."
        raise AxiomError(Code.PATH_INVALID_CHAR, message, path)
    require_project_path(path)
    _require_outside_reserved(path, path)


def require_project_path(path: str) -> None:
    """The only rules for a path in a change set, which may have any name that the disk allows."""
    if not {"", ".", ".."}.isdisjoint(path.split("/")) or "\0" in path:
        message = f"The path {path} must lead straight down from the project's root."
        raise AxiomError(Code.PATH_SEGMENT, message, path)
    top, _, rest = path.partition("/")
    # An undo must be able to restore a policy that a shell command has changed.
    is_policy = top == ".axiom" and rest.partition("/")[0] in POLICY_NAMES
    _require_outside_reserved(rest if is_policy else path, path)


def _require_outside_reserved(part: str, path: str) -> None:
    if _RESERVED_DIRECTORY.search(_IGNORED_BY_HFS.sub("", part).casefold()):
        message = f"{path} is inside .git or .axiom, where no plan may write. Reject the plan."
        raise AxiomError(Code.PATH_RESERVED_DIR, message, path)
