"""Text as AXIOM's CEL engine treats it, which is as JavaScript does."""

import re

import rfc8785

# The library cuts text short at a NUL, so inside it this noncharacter takes that place.
NUL_SUBSTITUTE = "\ufddf"
SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def without_nul(text: str) -> str:
    if NUL_SUBSTITUTE in text:
        raise ValueError("it met the noncharacter U+FDDF, which it cannot read")
    return text.replace("\0", NUL_SUBSTITUTE)


def code_units(text: str) -> str:
    """One character for each UTF-16 unit, since JavaScript counts and matches those."""
    return text if text.isascii() else _BEYOND_16_BITS.sub(_surrogates, text)


def _surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _from_code_units(units: str) -> str:
    """Raises for half a character."""
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le")


def decimal(number: float) -> str:
    return rfc8785.dumps(number).decode()


def digits(text: str) -> str:
    """The library would also take a number with spaces around it."""
    if not re.fullmatch(r"[+-]?[0-9]+", text):
        raise ValueError("a text is not a whole number")
    return text


def trim(text: str) -> str:
    return text.strip(SPACES)


def index_of(text: str, wanted: str, start: int | None = None) -> int:
    units = code_units(text)
    _require_start(units, wanted, start)
    if start is not None and not wanted:
        return start
    return units.find(code_units(wanted), start)


def last_index_of(text: str, wanted: str, start: int | None = None) -> int:
    units, wanted = code_units(text), code_units(wanted)
    _require_start(units, wanted, start)
    if start is not None and not wanted:
        return start
    return units.rfind(wanted, 0, None if start is None else start + len(wanted))


def _require_start(units: str, wanted: str, start: int | None) -> None:
    if wanted and start is not None and not 0 <= start < len(units):
        raise ValueError("a search starts outside its text")


def substring(text: str, start: int, end: int | None = None) -> str:
    units = code_units(text)
    end = len(units) if end is None else end
    if not 0 <= start <= end <= len(units):
        raise ValueError("a substring lies outside its text")
    return _from_code_units(units[start:end])


def split(text: str, separator: str, most: int = -1) -> list[str]:
    parts = text.split(separator) if separator else list(map(_from_code_units, code_units(text)))
    if most == 0:
        return []
    if 0 < most < len(parts):
        return [*parts[: most - 1], separator.join(parts[most - 1 :])]
    return parts


def matches(text: str, pattern: str) -> bool:
    """The pattern comes from `python_pattern`."""
    units = code_units(text.replace(NUL_SUBSTITUTE, "\0"))
    return re.search(pattern, units, re.ASCII) is not None
