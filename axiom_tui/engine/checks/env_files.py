"""Telling a real `.env` from an example of one, and from the code that reads one."""

import re
from posixpath import basename

_DOT_ENV = re.compile(r"\.env(?:[._-].*)?", re.IGNORECASE | re.DOTALL)
_NO_REAL_SETTINGS = re.compile(
    r"(?:\A|[._-])(?:examples?|samples?|template|tmpl|tpl|dist|defaults?|schema)(?:[._-]|\Z)"
    r"|\.(?:[cm]?[jt]s|py|rb|go|md|j2|jinja|erb)\Z",
    re.IGNORECASE,
)


def is_env_file(path: str) -> bool:
    """Such as `.env` or `app/.env.local`."""
    name = basename(path)
    return bool(_DOT_ENV.fullmatch(name)) and not _NO_REAL_SETTINGS.search(name)


def holds_settings(path: str) -> bool:
    """Also such as `prod.env`, though a file with that ending often holds only versions."""
    name = basename(path).lower()
    return is_env_file(name) or (name.endswith(".env") and not _NO_REAL_SETTINGS.search(name))
