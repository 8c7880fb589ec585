"""Credentials that their format gives away, whatever stands around them."""

import base64
import re
import string
from collections.abc import Iterator
from functools import cache

from axiom_tui.engine.checks.credentials.credential import Confidence, Credential, Kind
from axiom_tui.engine.checks.credentials.values import is_counting, is_placeholder, is_random

# A repeat is either bounded or the last thing that can fail, which keeps the search linear.
# `@` stands for a letter or a digit, and `#` for a hexadecimal digit.
_FORMATS = {
    Kind("awsKey", "an AWS access key"): r"A[KS]IA[A-Z0-9]{16}|ABSK[\w+/]{100,}+",
    Kind("githubToken", "a GitHub token"): r"gh[pousr]_@{36}\w*+|github_pat_\w{40,}+",
    Kind("gitlabToken", "a GitLab token"): (
        r"gl(?:pat|dt|rt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-[\w-]{20}[\w.-]*+|GR1348941[\w-]{20}"
    ),
    Kind("slackToken", "a Slack token"): (
        r"xox[abeoprs]-\d[\w-]{20,}+|xoxe\.xox[bp]-\d[\w-]{20,}+|xapp-\d-[\w-]{30,}+"
    ),
    Kind("webhook", "a webhook's secret address"): (
        r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{40,}+"
        r"|discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,}+"
        r"|webhook\.office\.com/webhookb2/[\w\x40-]{73}/IncomingWebhook/[\w/-]{32,}+"
    ),
    Kind("anthropicKey", "an Anthropic key"): r"sk-ant-[\w-]{32,}+",
    Kind("openRouterKey", "an OpenRouter key"): r"sk-or-v1-#{64}",
    Kind("openAiKey", "an OpenAI key"): r"sk-(?:proj|svcacct|admin)-[\w-]{32,}+|sk-@{32,}+",
    Kind("modelKey", "a model provider's key"): (
        r"gsk_@{52}|xai-@{80}|pplx-@{48}|r8_@{37}|nvapi-[\w-]{64}|lsv2_(?:pt|sk)_#{32}_#{10}"
        r"|pcsk_\w{60,}+|tvly-(?:dev-|prod-)?@{32}"
    ),
    Kind("huggingFaceToken", "a Hugging Face token"): r"hf_@{34,}+|api_org_@{34}",
    Kind("googleKey", "a Google key"): (
        r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w.-]{50,}+|1//0[\w-]{60,}+"
    ),
    Kind("azureSecret", "an Azure client secret"): r"[\w~.]{3}\dQ~[\w~.-]{31,34}",
    Kind("stripeKey", "a Stripe key"): r"sk_(?:live|test)_@{20,}+|rk_(?:live|test)_@{20,}+",
    Kind("webhookSecret", "a webhook's signing secret"): r"whsec_[\w+/]{32,}+",
    Kind("squareToken", "a Square token"): r"sq0(?:atp|csp)-[\w-]{22,}+|EAAA[\w-]{60}(?!@)",
    Kind("shopifyToken", "a Shopify token"): r"shp(?:at|ca|pa|ss)_#{32}",
    Kind("registryToken", "a package registry's token"): (
        r"npm_@{36}|pypi-Ag[\w-]{40,}+|rubygems_#{48}|oy2[a-z0-9]{43}|dckr_[po]at_[\w-]{27,}+"
        r"|AKCp@{69}|cmVmdGtu@{56}|CLOJARS_[a-z0-9]{60}"
    ),
    Kind("mailKey", "a mail service's key"): (
        r"SG\.[\w-]{22}\.[\w-]{43}|xkeysib-#{64}-@{16}|#{32}-us\d{1,2}|re_@{8}_@{24}"
    ),
    Kind("twilioKey", "a Twilio key"): r"SK#{32}",
    Kind("telegramToken", "a Telegram bot's token"): r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    Kind("discordToken", "a Discord bot's token"): r"[MNO][DTjz]@{22,24}\.[\w-]{6}\.[\w-]{27,38}",
    Kind("facebookToken", "a Facebook token"): r"EAA[A-Z]@{100,}+(?![+/=])",
    Kind("hostingToken", "a hosting service's token"): (
        r"do[por]_v1_#{64}|HRKU-[\w-]{36,}+|fo1_[\w-]{43}|fm2_[\w+/]{100,}+|nfp_@{36}|LTAI@{20}"
        r"|tskey-[a-z]{3,10}-@{8,20}-@{20,}+|sha256~[\w-]{43}|v1\.0-#{24}-#{146}|pul-#{40}"
        r"|@{14}\.atlasv1\.[\w-]{60,}+"
    ),
    Kind("databaseToken", "a database service's token"): (
        r"dapi#{32}|pscale_(?:tkn|pw|oauth)_[\w.-]{32,}+|sbp_#{40}|sb_secret_[\w-]{30,}+"
    ),
    Kind("vaultToken", "a secret store's token"): (
        r"hv[sbr]\.[\w-]{24,}+|dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}+|ops_eyJ[\w+/]{100,}+"
    ),
    Kind("monitoringToken", "a monitoring service's token"): (
        r"glsa_@{32}_#{8}|glc_[\w+/]{32,}+|sntry[su]_[\w+/=]{64,}+|NRAK-[A-Z0-9]{27}"
        r"|dt0c01\.@{24}\.@{64}|sq[apu]_#{40}"
    ),
    Kind("serviceToken", "a service's API token"): (
        r"ATATT3[\w=-]{100,}+|lin_api_@{40}|ntn_@{46}|secret_@{43}|pat@{14}\.#{64}"
        r"|PMAK-#{24}-#{34}|figd_[\w-]{40}|CCIPAT_@{22}_#{40}|bkua_#{40}|sl\.[\w.-]{130,}+"
        r"|pat-(?:na|eu)\d-#{8}-[\w-]{27}|sgp_(?:#{16}_|local_)?#{40}|sk\.eyJ[\w.-]{60,}+"
    ),
    Kind("ageKey", "a private key"): r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    Kind("jwt", "a JSON Web Token"): r"eyJ(?<![_-]eyJ)[\w-]{10,}+\.[\w-]{10,}+\.[\w-]{20,}+",
}
_PRIVATE_KEY = Kind("privateKey", "a private key")

_SHORTEST_TOKEN = 20
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-.+/=~:@").encode()
_MARKED = bytes(ord("t" if byte in _TOKEN_CHARACTERS else " ") for byte in range(256))
# A token can follow an escape, as in "\n" or "%3D", but it is no part of a longer word.
_WORD_START = rb"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_REST_OF_THE_WORD = rb"[A-Za-z0-9]*+"
# Words after a vendor's prefix, as in the CSS class `sk-ant-spinner-…`.
_NAME = re.compile(rb"(?:[a-z]{1,15}+\d{0,3}+(?:[-_./]++|\Z))++")

_KEY_HEADER = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?(?:-----| ----)|Private-Lines: \d+|LS0tLS1CRUdJTi[A-Za-z0-9+/]{30}"
)
_END_OF_A_KEY = re.compile(rb"----|Private-MAC|\Z")
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{16,}+=*")
_LONGEST_KEY_PREAMBLE = 250
_SHORTEST_KEY = 32


@cache
def _patterns() -> dict[Kind, re.Pattern[bytes]]:
    """Compiled on demand: most changes hold no token."""
    return {kind: re.compile(_expanded(formats)) for kind, formats in _FORMATS.items()}


@cache
def _any_token() -> re.Pattern[bytes]:
    formats = _expanded("|".join(_FORMATS.values()))
    return re.compile(b"%s(%s)%s" % (_WORD_START, formats, _REST_OF_THE_WORD))


def _expanded(formats: str) -> bytes:
    return formats.replace("@", "[A-Za-z0-9]").replace("#", "[0-9a-fA-F]").encode()


def vendor_tokens(text: bytes) -> Iterator[Credential]:
    for start, end in _long_runs(text):
        for found in _any_token().finditer(text, start, end):
            token = found[1]
            kind = next(kind for kind, each in _patterns().items() if each.fullmatch(token))
            is_too_long = found[0] != token
            confidence = Confidence.POSSIBLE if is_too_long else _confidence_in(token)
            yield Credential(*found.span(), kind, confidence)


def _long_runs(text: bytes) -> Iterator[tuple[int, int]]:
    """The stretches that could hold a token. Finding them is far quicker than any pattern."""
    marked, end = text.translate(_MARKED) + b" ", 0
    while (start := marked.find(b"t" * _SHORTEST_TOKEN, end)) >= 0:
        end = marked.find(b" ", start)
        yield start, end


def _confidence_in(token: bytes) -> Confidence:
    if is_placeholder(token):
        return Confidence.POSSIBLE
    if is_counting(token) or _NAME.fullmatch(token):
        return Confidence.LIKELY
    return Confidence.SURE


def private_keys(text: bytes) -> Iterator[Credential]:
    """A header alone is no key: code that reads keys has one too."""
    end = 0
    while header := _KEY_HEADER.search(text, end):
        end = header.end()
        if header[0].startswith(b"LS0"):
            encoded = _BASE64.match(text, header.start())
            end = encoded.end() if encoded else end
            if b"PRIVATE" in base64.b64decode(header[0]):
                yield Credential(header.start(), end, _PRIVATE_KEY, Confidence.SURE)
        elif b"END " not in text[max(0, header.start() - _SHORTEST_TOKEN) : header.start()]:
            footer = _END_OF_A_KEY.search(text, end)
            start, end = end, footer.start() if footer else end
            if key := _key_between(text, start, end):
                yield key


def _key_between(text: bytes, start: int, end: int) -> Credential | None:
    lines = list(_BASE64.finditer(text, start, end))
    if not lines or lines[0].start() > start + _LONGEST_KEY_PREAMBLE:
        return None
    body = b"".join(line[0] for line in lines)
    if len(body) < _SHORTEST_KEY or not is_random(body):
        return None
    is_an_example = b"..." in text[start:end] or b"EXAMPLE" in body
    confidence = Confidence.LIKELY if is_an_example else Confidence.SURE
    return Credential(lines[0].start(), lines[-1].end(), _PRIVATE_KEY, confidence)


def key_material(text: bytes, credential: Credential) -> bytes:
    """What tells one credential from another, however a key is indented or its lines end."""
    written = text[credential.start : credential.end]
    return b"".join(_BASE64.findall(written)) if credential.kind == _PRIVATE_KEY else written
