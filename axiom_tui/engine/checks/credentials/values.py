"""Telling a real secret from a placeholder, a reference, a label or a name."""

import re
from itertools import pairwise

from axiom_tui.engine.checks.credentials.credential import Confidence

# These match a value in lower case.
_PLACEHOLDER = re.compile(
    rb"placeholder|example|redacted|(?:change|replace)[_-]?(?:me|this|it)|not[_-]?a?[_-]?real"
    rb"|x{8}|0{8}|\*\*\*|\.\.\.|(?<![a-z0-9])(?:fake|mock|dummy|sample|your|insert|xxxx+)[_-]"
)
# A long random token can spell one of these by chance.
_SHORT_PLACEHOLDER = re.compile(rb"fake|mock|dummy|sample|your|xxx|[_-]here\Z")
_COUNTING = re.compile(
    rb"12345678|abcdefgh|a1b2c3d4|1a2b3c4d|abcd1234|1234abcd|deadbeef|\A(?:abcdef|abc123)",
    re.IGNORECASE,
)
# The starts of the keys that vendors and standards print in their documentation.
_DOCUMENTED = (
    b"4eC39HqLyjWDarjt",  # Stripe
    b"BQokikJOvBiI2HlW",
    b"16C7e42F292c6912",  # GitHub
    b"1B4a2e77838347a7",
    b"e72e16c7e42f292c",
    b"Eby8vdM02xNOcqFl",  # the Azure Storage emulator
    b"C2y6yDjf5/R+ob0N",  # the Azure Cosmos DB emulator
    b"AAHdqTcvCH1vGWJx",  # Telegram
    b"SflKxwRJSMeKKF2Q",  # the signatures of jwt.io's tokens
    b"TJVA95OrM7E2cBab",
    b"KMUFsIDTnFmyG3nM",
    b"dBjftJeZ4CVP-mB9",  # RFC 7515
    b"2YotnFZFEjr1zCsi",  # RFC 6749
    b"tGzv3JOkF0XG5Qx2",
    b"7Fjfp0ZBr1KtDRbn",
    b"czZCaGRSa3F0Mzpn",
    b"123e4567-e89b-12",  # the UUIDs of every tutorial
    b"550e8400-e29b-41",
)
_INTERPOLATED = re.compile(
    rb"\$\{.*\}|\A\$[{(]|\$\([a-z]+[ )]|\{\{.*\}\}|\A\{\{|#\{.*\}|%[({]\w+[)}]|\{\w*\}"
    rb"|\A\$[A-Za-z_][\w:]*\Z|\A<.*>\Z|\A\[.*\]\Z|\A%.*%\Z"
)
_NO_SECRET = re.compile(
    rb"[a-z][a-z+]*3?://|arn:|urn:|(?:npm|git|github|file|workspace|patch):"  # addresses
    rb"|(?:~|\.{0,2})/[a-z._]{3,}/|[\w/.-]+\.(?:pem|key|crt|json|ya?ml|txt|[jt]s|py|png|svg)\Z"
    rb"|sha\d+[-:]|\$(?:2[abxy]|[156PHS]|argon2\w*|apr1|pbkdf2[\w-]*)\$|pbkdf2_|ENC[\[(]"  # hashes
    rb"|0x[0-9a-fA-F]{40}\Z|pk_(?:live|test)_|phc_|pk\.eyJ"  # made to be published
    rb"|[\^~<>=v]*\d{1,4}[.-]\d{1,4}[.-]\d+(?!\w{3})"  # a version or a date
    rb"|.*(?:\(\?[=:!]|\[[aA]-[zZ]|\[0-9)"  # a regular expression
)
_EXPRESSION = re.compile(
    rb"\$[A-Za-z_]\w*\Z|\$[{(]|\A[<{\[(%*&!@~=:#]|\A[\w.$>:-]+[(\[]"
    rb"|\A[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})+\Z"
)
_SETTING = re.compile(rb"required|optional|(?:en|dis)abled|password|secret", re.IGNORECASE)
_WORDS = re.compile(rb"[-A-Za-z_./:!?*\\]+")
_NAME_WITH_A_NUMBER = re.compile(rb"(?:[A-Za-z]++\d{0,3}+[-_./:])++[A-Za-z]*+\d{0,3}+")
# With one of these, a value is made up for a local setup, or names an algorithm.
_STOCK_WORD = re.compile(
    rb"p[a@4][s5$]{2}|pwd|secret|token|key|test|admin|root|user|demo|local|default|postgres|mysql|redis"
    rb"|minio|guest|foo|sha\d|md5|argon|crypt|base64|utf|oauth|123",
    re.IGNORECASE,
)
_LETTER = re.compile(rb"[A-Za-z]")
_DIGIT = re.compile(rb"\d")
_HEX = re.compile(rb"[0-9a-f]+|[0-9A-F]+")
_SEPARATOR = re.compile(rb"[-_.:/]")

# For each letter, those that commonly follow it in English words and in identifiers.
_FOLLOWERS = {
    "a": "bcdgiklmnprstuvwy", "b": "aeiloru", "c": "acehiklortu", "d": "adeiosu",
    "e": "acdefglmnpqrstvwxy", "f": "aefiloru", "g": "aehinru", "h": "aeiot",
    "i": "abcdefglmnoprstvz", "j": "eos", "k": "ei", "l": "adeilostuy",
    "m": "abeimopu", "n": "acdefgiostuv", "o": "bcdfgklmnoprstuvw", "p": "aehiloprtu",
    "q": "u", "r": "acdegimnorstuvy", "s": "acehiopstuw", "t": "aehioprstuy",
    "u": "abcegilmnprst", "v": "aei", "w": "aehio", "x": "pt", "y": "ps", "z": "e",
}  # fmt: skip
_COMMON_PAIRS = {
    (ord(first), ord(second))
    for letter, followers in _FOLLOWERS.items()
    for follower in followers
    for first, second in (
        (letter, follower),
        (letter.upper(), follower),
        (letter.upper(), follower.upper()),
    )
}
_SHORTEST_RANDOM = 16
_SAMPLE = 64
_LONGEST_WORD = 8
_SHORTEST_PASSWORD = 8
_SHORTEST_PASSWORD_OF_LETTERS = 12
_FEWEST_DISTINCT = 8
# A random string has about one common pair in five, and an identifier four in five.
_MOST_COMMON_PAIRS = 0.55
_MOST_COMMON_PAIRS_IN_ONE_CASE = 0.45


def is_placeholder(value: bytes) -> bool:
    lowered = value.lower()
    if _PLACEHOLDER.search(lowered) or any(start in value for start in _DOCUMENTED):
        return True
    return bool(_SHORT_PLACEHOLDER.search(lowered)) and not is_random(value)


def is_counting(value: bytes) -> bool:
    """Someone typed it along the alphabet or the digits."""
    return bool(_COUNTING.search(value))


def is_random(value: bytes) -> bool:
    """Whether a generator made it, or made its longest part, as in `live_<random>`."""
    longest = max(_SEPARATOR.split(value), key=len)
    if len(longest) <= _LONGEST_WORD and _NAME_WITH_A_NUMBER.fullmatch(value):
        return False  # abbreviations, as in `fs.s3.kms.keyId`
    return _is_random(value[:_SAMPLE]) or (longest != value and _is_random(longest[:_SAMPLE]))


def _is_random(value: bytes) -> bool:
    if len(value) < _SHORTEST_RANDOM or not _LETTER.search(value):
        return False
    if len(set(value)) < _FEWEST_DISTINCT:
        return False
    if _HEX.fullmatch(value.replace(b"-", b"")):
        return True
    # The gaps between words, and the digits of a number, say nothing either way.
    pairs = [
        pair
        for part in _SEPARATOR.split(value)
        for pair in pairwise(part)
        if not bytes(pair).isdigit()
    ]
    if len(pairs) * 2 < len(value):
        return False
    is_one_case = _WORDS.fullmatch(value) and (value.islower() or value.isupper())
    most = _MOST_COMMON_PAIRS_IN_ONE_CASE if is_one_case else _MOST_COMMON_PAIRS
    return sum(pair in _COMMON_PAIRS for pair in pairs) < most * len(pairs)


def confidence_in(value: bytes, is_password: bool, words_count: bool) -> Confidence:
    """For a value that stands where a secret would.

    A person chooses a password, so with `is_password` it need not be random. Plain words are
    labels and names, except where `words_count` says that none is expected.
    """
    if not value.isascii() or not _LETTER.search(value) or is_placeholder(value):
        return Confidence.NONE
    if _INTERPOLATED.search(value) or _NO_SECRET.match(value):
        return Confidence.NONE
    if is_counting(value):
        return Confidence.POSSIBLE
    if is_random(value):
        return Confidence.SURE
    if _EXPRESSION.search(value) or _SETTING.fullmatch(value):
        return Confidence.NONE
    if _WORDS.fullmatch(value) or _NAME_WITH_A_NUMBER.fullmatch(value):
        if not words_count:
            return Confidence.NONE
        is_chosen = value.isalpha() and len(value) >= _SHORTEST_PASSWORD_OF_LETTERS
    else:
        is_chosen = bool(_DIGIT.search(value)) and len(value) >= _SHORTEST_PASSWORD
    if is_password and is_chosen and not _STOCK_WORD.search(value):
        return Confidence.SURE
    return Confidence.LIKELY
