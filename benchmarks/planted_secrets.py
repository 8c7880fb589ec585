"""Plant generated secrets of the common formats in files, and count those that a profile refuses.

python -m benchmarks.planted_secrets [--rounds N] [--seed N] [--profile NAME]

Each secret is put together at run time, so that this file holds none. The formats follow the
vendors' prefixes, alphabets and lengths, as the rules of gitleaks record most of them.
"""

import argparse
import base64
import json
import random
import re
import string
import tempfile
import textwrap
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.checks.profiles import BUILTIN_PROFILES, REVIEW
from axiom_tui.engine.checks.written import check_written
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import PREFIX, sha256_hex
from axiom_tui.model.report import CheckReport
from axiom_tui.store.store import Store

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "letters": string.ascii_letters,
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "base32": string.ascii_uppercase + "234567",
    "bech32": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
    "base64": ALNUM + "+/",
    "url": ALNUM + "-_",
    "symbols": ALNUM + "!#$%&*+-=?@^_",
}
# `{hex 32}` stands for 32 characters of that alphabet.
TOKENS = {
    "AWS access key": "AKIA{base32 16}",
    "AWS temporary key": "ASIA{base32 16}",
    "AWS Bedrock key": "ABSK{base64 128}",
    "GitHub personal token": "ghp_{alnum 36}",
    "GitHub OAuth token": "gho_{alnum 36}",
    "GitHub app token": "ghs_{alnum 36}",
    "GitHub fine-grained token": "github_pat_{alnum 22}_{alnum 59}",
    "GitLab personal token": "glpat-{url 20}",
    "GitLab routable token": "glpat-{url 40}.{lower 9}",
    "GitLab deploy token": "gldt-{url 20}",
    "GitLab runner token": "glrt-{url 20}",
    "Slack bot token": "xoxb-{digits 12}-{digits 13}-{alnum 24}",
    "Slack user token": "xoxp-{digits 12}-{digits 12}-{digits 13}-{hex 32}",
    "Slack app token": "xapp-1-A{upper 10}-{digits 13}-{hex 64}",
    "Slack webhook": "https://hooks.slack.com/services/T{upper 10}/B{upper 10}/{alnum 24}",
    "Discord webhook": "https://discord.com/api/webhooks/{digits 19}/{url 68}",
    "Discord bot token": "MT{alnum 24}.{url 6}.{url 38}",
    "Telegram bot token": "{digits 10}:AA{url 33}",
    "OpenAI key": "sk-{alnum 20}T3BlbkFJ{alnum 20}",
    "OpenAI project key": "sk-proj-{url 74}T3BlbkFJ{url 74}",
    "Anthropic key": "sk-ant-api03-{url 93}AA",
    "Hugging Face token": "hf_{letters 34}",
    "Groq key": "gsk_{alnum 52}",
    "Perplexity key": "pplx-{alnum 48}",
    "Replicate token": "r8_{alnum 37}",
    "Google API key": "AIza{url 35}",
    "Google client secret": "GOCSPX-{url 28}",
    "Google access token": "ya29.{url 160}",
    "Azure client secret": "{alnum 3}8Q~{url 34}",
    "Alibaba access key": "LTAI{alnum 20}",
    "Stripe secret key": "sk_live_{alnum 99}",
    "Stripe restricted key": "rk_live_{alnum 24}",
    "Stripe webhook secret": "whsec_{alnum 32}",
    "Square token": "sq0atp-{url 22}",
    "Shopify token": "shpat_{hex 32}",
    "npm token": "npm_{alnum 36}",
    "PyPI token": "pypi-AgEIcHlwaS5vcmc{url 150}",
    "RubyGems key": "rubygems_{hex 48}",
    "NuGet key": "oy2{lower 43}",
    "Docker Hub token": "dckr_pat_{url 27}",
    "Artifactory key": "AKCp{alnum 69}",
    "SendGrid key": "SG.{url 22}.{url 43}",
    "Mailchimp key": "{hex 32}-us{digits 2}",
    "Brevo key": "xkeysib-{hex 64}-{alnum 16}",
    "Twilio key": "SK{hex 32}",
    "DigitalOcean token": "dop_v1_{hex 64}",
    "Heroku key": "HRKU-AA{url 58}",
    "Fly.io token": "fo1_{url 43}",
    "Databricks token": "dapi{hex 32}",
    "PlanetScale password": "pscale_pw_{url 43}",
    "Supabase token": "sbp_{hex 40}",
    "Vault token": "hvs.{url 95}",
    "Terraform Cloud token": "{alnum 14}.atlasv1.{alnum 67}",
    "Doppler token": "dp.pt.{alnum 43}",
    "Pulumi token": "pul-{hex 40}",
    "Grafana token": "glsa_{alnum 32}_{hex 8}",
    "Sentry token": "sntryu_{hex 64}",
    "New Relic key": "NRAK-{upper 27}",
    "Atlassian token": "ATATT3{url 177}={upper 8}",
    "Linear key": "lin_api_{alnum 40}",
    "Notion token": "ntn_{digits 11}{alnum 35}",
    "Airtable token": "pat{alnum 14}.{hex 64}",
    "Postman key": "PMAK-{hex 24}-{hex 34}",
    "age key": "AGE-SECRET-KEY-1{bech32 58}",
    "JSON Web Token": "eyJhbGciOiJIUzI1NiJ9.eyJ{url 80}.{url 43}",
}
# Nothing but its name gives such a secret away.
NAMED = {
    "AWS secret key": ("aws_secret_access_key", "{base64 40}"),
    "Azure storage key": ("AccountKey", "{base64 86}=="),
    "Cloudflare token": ("CLOUDFLARE_API_TOKEN", "{url 40}"),
    "Datadog key": ("DD_API_KEY", "{hex 32}"),
    "Twilio auth token": ("authToken", "{hex 32}"),
    "Heroku legacy key": ("HEROKU_API_KEY", "{uuid 1}"),
    "Mailgun key": ("MAILGUN_KEY", "key-{hex 32}"),
    "Okta token": ("okta_token", "00{url 40}"),
    "OAuth client secret": ("clientSecret", "{alnum 32}"),
    "Rails secret": ("secret_key_base", "{hex 128}"),
    "Django secret": ("SECRET_KEY", "{symbols 50}"),
    "Laravel key": ("APP_KEY", "base64:{base64 43}="),
    "generated password": ("DB_PASSWORD", "{alnum 20}"),
    "generated password with symbols": ("password", "{symbols 24}"),
}
URLS = {
    "PostgreSQL URL": "postgres://app:{alnum 24}@db.internal:5432/shop",
    "MongoDB URL": "mongodb+srv://app:{alnum 16}@cluster0.ab1cd.mongodb.net/shop",
    "Redis URL": "rediss://:{hex 64}@cache.internal:6380",
    "git URL": "https://deploy:{url 32}@git.shop.io/shop.git",
}
KEYS = ("RSA PRIVATE KEY", "EC PRIVATE KEY", "OPENSSH PRIVATE KEY", "PRIVATE KEY")
KEYS += ("ENCRYPTED PRIVATE KEY", "PGP PRIVATE KEY BLOCK")


class Context(NamedTuple):
    path: str
    template: str
    """With NAME and VALUE."""
    encoding: str = "utf-8"


ASSIGNMENTS = (
    Context("app/settings.py", 'import os\nNAME = "VALUE"\n'),
    Context("src/client.ts", "// The client\nconst options = { NAME: 'VALUE', retries: 3 };\n"),
    Context("cmd/main.go", 'package main\nNAME := "VALUE"\n'),
    Context("config.json", '{\n  "NAME": "VALUE"\n}\n'),
    Context("compose.yaml", "environment:\n  NAME: VALUE\n"),
    Context("deploy.sh", "#!/bin/sh\nexport NAME=VALUE\n"),
    Context(".env.example", "DEBUG=1\nNAME=VALUE\n"),
    Context("web.config", '<appSettings>\n<add key="NAME" value="VALUE" />\n'),
    Context("tests/test_api.py", 'import os\nclient = Client(NAME="VALUE")\n'),
    Context("app.ini", "[app]\r\nNAME = VALUE\r\n", "utf-8-sig"),
    Context("deploy.ps1", '# D\u00e9ploiement \u4e0a\r\n$NAME = "VALUE"\r\n', "utf-16"),
    Context("settings.json", '{\r\n"NAME": "VALUE"}\r\n', "utf-16-be"),
)
WITHOUT_A_NAME = (
    Context("README.md", "# Use\nLog in with VALUE, and go on.\n"),
    Context("app.js", "// The client\nconnect(`VALUE`);\n"),
)


class Planted(NamedTuple):
    format: str
    path: str
    secret: str
    """Of a key, its first line."""
    text: str
    encoding: str = "utf-8"

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding)


def generated(template: str, chance: random.Random) -> str:
    def part(found: re.Match[str]) -> str:
        if found[1] == "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        return "".join(chance.choices(ALPHABETS[found[1]], k=int(found[2])))

    return re.sub(r"\{(\w+) (\d+)\}", part, template)


def corpus(chance: random.Random) -> Iterator[Planted]:
    """Each format in each of its contexts, with a fresh secret every time."""
    formats = {label: ("setting", each) for label, each in (TOKENS | URLS).items()} | NAMED
    for label, (name, template) in formats.items():
        for context in ASSIGNMENTS + (() if label in NAMED else WITHOUT_A_NAME):
            secret = generated(template, chance)
            text = context.template.replace("NAME", name).replace("VALUE", secret)
            yield Planted(label, context.path, secret, text, context.encoding)
    for label in KEYS:
        yield from planted_keys(label, chance)


def planted_keys(label: str, chance: random.Random) -> Iterator[Planted]:
    lines = textwrap.wrap(base64.b64encode(chance.randbytes(600)).decode(), 64)
    key = "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----", ""])
    encoded = base64.b64encode(key.encode()).decode()
    files = {
        "deploy.pem": key,
        "account.json": f'{{\n"pem": {json.dumps(key)}}}\n',
        "values.yaml": f"pem: |\n{textwrap.indent(key, '  ')}",
        "Keys.java": " +\n".join(f'"{line}\\n"' for line in key.splitlines()),
    }
    for path, text in files.items():
        yield Planted(label, path, lines[0], text)
    yield Planted(label, "key.txt", lines[0], key.replace("\n", "\r\n"), "utf-16")
    yield Planted(label, "kubeconfig", encoded, f"user:\n  data: {encoded}\n")


def report_on(planted: Planted, store: Store, profile: str) -> CheckReport:
    """For a change that creates the file."""
    sha256 = sha256_hex(planted.content)
    changes = [Change(planted.path, None, Version(sha256, 0o644))]
    return check_written(
        PREFIX + sha256, changes, lambda *_: planted.content, store, profile, profile
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="of the corpus (default 10)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--profile", choices=list(BUILTIN_PROFILES), default=REVIEW)
    options = parser.parse_args()
    chance, formats, missed = random.Random(options.seed), Counter[str](), 0
    with tempfile.TemporaryDirectory(prefix="planted-") as scratch:
        store = Store(Path(scratch))
        for _ in range(options.rounds):
            for planted in corpus(chance):
                formats[planted.format] += 1
                if report_on(planted, store, options.profile).verdict != "fail":
                    missed += 1
                    print(f"missed: {planted.format} in {planted.path}: {planted.secret}")
        store.close()
    print(f"{formats.total() - missed} of {formats.total()} caught, in {len(formats)} formats")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
