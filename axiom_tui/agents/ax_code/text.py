"""AX Code's rules for the text of a note. It counts UTF-16 units, as JavaScript does."""

from hashlib import sha256

from axiom_tui.model.errors import AxiomError, Code

LONGEST_NOTE = 16_000
LONGEST_TITLE = 200


def checked_text(text: str) -> str:
    trimmed = text.strip()
    if not trimmed:
        raise AxiomError(Code.INVALID_INPUT, "The note is empty. Type something first.")
    try:
        length = len(trimmed.encode("utf-16-le")) // 2
    except UnicodeEncodeError:
        raise AxiomError(
            Code.INVALID_INPUT, "The note is not valid Unicode. Send it as UTF-8."
        ) from None
    if length > LONGEST_NOTE:
        raise AxiomError(
            Code.INVALID_INPUT,
            f"The note has {length:,} characters and AX Code takes {LONGEST_NOTE:,}. Split it.",
        )
    return trimmed


def title_of(text: str) -> str:
    units = text.splitlines()[0].encode("utf-16-le")[: 2 * LONGEST_TITLE]
    return units.decode("utf-16-le", errors="ignore")


def fingerprint(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
