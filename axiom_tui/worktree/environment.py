"""Keeping a command in the copy. Python's environments are full of paths back to the real tree."""

import os
import re
from contextlib import suppress
from pathlib import Path

_LEAD_TO_THE_REAL_REPOSITORY = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
_LISTS_OF_PATHS = ("PATH", "PYTHONPATH", "VIRTUAL_ENV")
_HOLD_ABSOLUTE_PATHS = (
    "bin/*",
    "Scripts/*",
    "*/*/site-packages/*.pth",
    "*/*/site-packages/__editable__*.py",
    "*/site-packages/*.pth",
)
_LARGEST_SCRIPT = 1024 * 1024


def relocate_virtual_environment(folder: Path, root: Path, copy: Path) -> None:
    """Otherwise the copy's `pip` would install into the real environment."""
    real_root = re.compile(re.escape(os.fsencode(root)) + rb"(?![\w.-])")
    for file in (file for pattern in _HOLD_ABSOLUTE_PATHS for file in folder.glob(pattern)):
        is_the_copys = file.resolve() == file and file.is_file()
        if not is_the_copys or file.stat().st_size > _LARGEST_SCRIPT:
            continue
        content = file.read_bytes()
        if b"\0" not in content and real_root.search(content):
            with suppress(PermissionError):
                file.write_bytes(real_root.sub(lambda _: os.fsencode(copy), content))


def variables_for(root: Path, copy: Path, columns: int | None) -> dict[str, str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if name not in _LEAD_TO_THE_REAL_REPOSITORY
    }
    for name in variables.keys() & _LISTS_OF_PATHS:
        paths = variables[name].split(os.pathsep)
        variables[name] = os.pathsep.join(_in_the_copy(path, root, copy) for path in paths)
    if (copy / "pyproject.toml").exists() or (copy / "setup.py").exists():
        # An editable install from elsewhere would import the real code, and pass without the plan.
        sources = copy / "src" if (copy / "src").is_dir() else copy
        paths = [str(sources), variables.get("PYTHONPATH", "")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    if columns:
        variables["COLUMNS"] = str(columns)
    return variables | {"PYTHONUNBUFFERED": "1"}


def _in_the_copy(path: str, root: Path, copy: Path) -> str:
    if not Path(path).is_relative_to(root):
        return path
    twin = copy / Path(path).relative_to(root)
    return str(twin) if twin.exists() else path
