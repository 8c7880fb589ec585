"""Which characters cannot be trusted to show themselves, and which of those are innocent."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

_CONTROL_NAMES = (  # noqa: SIM905
    "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI "
    "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"
).split()
_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Cn", "Zs", "Zl", "Zp"}
_BRAILLE_BLANK = "\u2800"
_JOINERS = "\u200c\u200d"
_EMOJI_STYLES = "\ufe0e\ufe0f"
_KEYCAP = "\u20e3"
_FIRST_SCRIPT_WITH_JOINERS = "\u0590"

# Fillers, selectors and reserved code points that draw nothing, whatever their category says.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u3164\ufe00-\ufe0f\uffa0"
    r"\ufff0-\ufff8\ufffc\U00016fe4\U0001d159\U000e0000-\U000e0fff]"
)
_HANGUL_TAIL = re.compile(r"[\u1161-\u11ff\ud7b0-\ud7ff]")
_SKIN_TONE = re.compile(r"[\U0001f3fb-\U0001f3ff]")
_EMOJI = re.compile(
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    r"\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
# This and `_MIXED_WORD` are slow to compile and seldom needed, so that waits for their first use.
_IDEOGRAPH_VARIANT = r"[\u3400-\u9fff\U00020000-\U0003ffff][\ufe00-\ufe02\U000e0100-\U000e01ef]"
# Only England, Scotland and Wales: any other run of tags can carry a message.
_FLAG = re.compile(
    r"\U0001f3f4\U000e0067\U000e0062(?:\U000e0065\U000e006e\U000e0067"
    r"|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)
_FLAG_TAGS = 6

_LOOKALIKES = frozenset(
    # Cyrillic capitals, then small letters
    "\u0405\u0406\u0408\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0423"
    "\u0425\u04ae\u04ba\u04c0\u051a\u051c"
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u0475\u04af\u04bb\u04cf"
    "\u0501\u051b\u051d"
    # Greek capitals, then small letters
    "\u037f\u0391\u0392\u0395\u0396\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5"
    "\u03a7\u03f9"
    "\u03b9\u03bd\u03bf\u03c1\u03c5\u03f2\u03f3"
)
# Chinese, Japanese and Korean put no space around a Latin word, so their letters end it.
_IN_WORD = r"[^\W\u2e80-\ud7ff]"
# The letter of an escape such as `\n` or `%s` belongs to no word.
_MIXED_WORD = (
    rf"[\\%][A-Za-z]|(?:(?<!{_IN_WORD})|(?<=[\\%][A-Za-z]))"
    rf"(?={_IN_WORD}*?[{''.join(sorted(_LOOKALIKES))}])(?={_IN_WORD}*?[A-Za-z])"
    rf"(?P<word>{_IN_WORD}+)"
)


def spelled(character: str) -> str:
    point = ord(character)
    if point < len(_CONTROL_NAMES):
        return f"‹{_CONTROL_NAMES[point]}›"
    if character == "\x7f":
        return "‹DEL›"
    if _is_raw_byte(character):
        return f"‹0x{point & 0xFF:02X}›"
    return f"‹U+{point:04X}›"


@lru_cache(maxsize=8192)
def is_unseen(character: str) -> bool:
    """Whether it draws nothing, passes for a space or has no agreed shape."""
    if character == " ":
        return False
    if character == _BRAILLE_BLANK or _BLANK.match(character):
        return True
    return unicodedata.category(character) in _UNSEEN_CATEGORIES


@lru_cache(maxsize=8192)
def is_combining(character: str) -> bool:
    """Whether it changes the character before it and takes no cell of its own."""
    if is_unseen(character):
        return False
    if _HANGUL_TAIL.match(character) or _SKIN_TONE.match(character):
        return True
    return unicodedata.category(character).startswith("M")


def can_carry(base: str, combining: str) -> bool:
    """Whether a reader would see these combining characters on this base."""
    if _SKIN_TONE.search(combining):
        return len(combining) == 1 and bool(_EMOJI.match(base))
    if _HANGUL_TAIL.search(combining):
        return unicodedata.name(base, "").startswith("HANGUL")
    # The same mark twice is drawn in the same place.
    return base.isalpha() and len(set(combining)) == len(combining)


def is_ordinary(text: str, index: int) -> bool:
    """Whether the unseen character at `index` has an everyday reason to be there."""
    character = text[index]
    before = text[index - 1] if index else ""
    after = text[index + 1 : index + 2]
    if character == "\r":
        return after == "\n"
    if character in _JOINERS:
        return _joins_letters(before, after) or _joins_emoji(before, character, after)
    if character in _EMOJI_STYLES:
        return bool(_EMOJI.match(before)) or (before in set("#*0123456789") and after == _KEYCAP)
    if _BLANK.match(character):
        return bool(re.match(_IDEOGRAPH_VARIANT, before + character)) or _is_in_flag(text, index)
    return _is_ordinary_anywhere(character)


def passes_for_ascii(character: str) -> bool:
    """The Kelvin sign and the Greek question mark are drawn exactly as `K` and `;`."""
    return not character.isascii() and unicodedata.normalize("NFC", character).isascii()


def first_hidden(text: str) -> int | None:
    """Where the first unseen character with no everyday reason is. Quick on a whole file."""
    suspects = [each for each in set(text) if is_unseen(each) and not _is_ordinary_anywhere(each)]
    return next((index for index in _indexes(text, suspects) if not is_ordinary(text, index)), None)


def first_lookalike(text: str) -> int | None:
    """Where the first character that passes for an ASCII one is. Quick on a whole file."""
    twins = [each for each in set(text) if passes_for_ascii(each)]
    firsts = [next(_indexes(text, twins), None), next(lookalike_indexes(text), None)]
    return min((index for index in firsts if index is not None), default=None)


def lookalike_indexes(text: str) -> Iterator[int]:
    """Where Cyrillic or Greek letters pass for Latin ones inside a Latin word."""
    if _LOOKALIKES.isdisjoint(text):
        return
    for match in re.finditer(_MIXED_WORD, text):
        word = match["word"] or ""
        others = {letter for letter in word if letter.isalpha()} - _LOOKALIKES
        if all("LATIN" in unicodedata.name(letter, "") for letter in others):
            for index, letter in enumerate(word, match.start()):
                if letter in _LOOKALIKES:
                    yield index


def _indexes(text: str, characters: Iterable[str]) -> Iterator[int]:
    if wanted := re.escape("".join(sorted(characters))):
        for match in re.finditer(f"[{wanted}]", text):
            yield match.start()


def _is_ordinary_anywhere(character: str) -> bool:
    if character in ("\t", "\n", "\f", _BRAILLE_BLANK) or _is_raw_byte(character):
        return True
    return unicodedata.category(character) in ("Zs", "Co", "Cn") and not _BLANK.match(character)


def _is_raw_byte(character: str) -> bool:
    """Whether it is what `surrogateescape` makes of a byte that is not UTF-8."""
    return "\udc80" <= character <= "\udcff"


def _joins_letters(before: str, after: str) -> bool:
    # Malayalam and Persian words can also end in a joiner.
    ends_word = after.isascii() and not after.isalnum()
    return _is_joining_letter(before) and (ends_word or _is_joining_letter(after))


def _is_joining_letter(character: str) -> bool:
    if character < _FIRST_SCRIPT_WITH_JOINERS or "LATIN" in unicodedata.name(character, ""):
        return False
    return unicodedata.category(character)[0] in "LM" and not is_unseen(character)


def _joins_emoji(before: str, joiner: str, after: str) -> bool:
    follows_emoji = before == "\ufe0f" or bool(_EMOJI.match(before))
    return joiner == "\u200d" and follows_emoji and bool(_EMOJI.match(after))


def _is_in_flag(text: str, index: int) -> bool:
    flag = _FLAG.search(text, max(0, index - _FLAG_TAGS), index + _FLAG_TAGS)
    return flag is not None
