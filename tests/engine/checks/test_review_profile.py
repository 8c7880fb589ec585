"""The `review` profile fails what a careful reviewer would stop, and nothing else."""

import base64
import random
import textwrap

import pytest

from axiom_tui.engine.checks.credentials.scan import secrets_in
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.review.privacy.redaction import redacted_file
from axiom_tui.store.store import Store
from benchmarks.planted_secrets import corpus, generated
from benchmarks.planted_secrets import report_on as report_on_planted
from tests.support.checks import AWS_KEY, check, codes, found, report_on, seal, write_profile
from tests.support.projects import write_files

CHANCE = random.Random(7)
TOKEN = generated("ghp_{alnum 36}", CHANCE)
OTHER_TOKEN = generated("ghp_{alnum 36}", CHANCE)
RANDOM = generated("{alnum 32}", CHANCE)
HEX = generated("{hex 40}", CHANCE)
BASIC = base64.b64encode(f"ada:{RANDOM}".encode()).decode()
CHOSEN = "Tr0ub4" + "dor&3"
HEADER, FOOTER = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY = "\n".join([HEADER, *(generated("{base64 64}", CHANCE) for _ in range(4)), FOOTER, ""])


def reviewed(root, files, **fields):
    return report_on(root, files, "review", **fields)


def test_every_planted_secret_fails_and_is_redacted(root):
    store = Store(root)
    planted = list(corpus(random.Random(1)))
    assert len({each.format for each in planted}) > 80

    for each in planted:
        report = report_on_planted(each, store, "review")
        assert (report.verdict, len(report.findings)) == ("fail", 1), each
        lines = each.text.split("\n")
        assert each.secret in lines[report.findings[0].line - 1], each
        assert each.secret[-10:] not in report.to_json().decode()
        shown = redacted_file(each.content).replace(b"\0", b"")
        assert each.secret.encode() not in shown, each


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("settings.py", f'DB_PASSWORD = "{CHOSEN}"'),
        ("settings.py", f'key = os.getenv("API_KEY", "{RANDOM}")'),
        ("settings.py", f'API_KEY_PROD: str = b"{RANDOM}"'),
        ("settings.py", f"# old: token={RANDOM}"),
        ("app.js", f"const secret = process.env.JWT_SECRET || '{RANDOM}';"),
        ("app.js", f"const accessToken =\n  '{RANDOM}';"),
        ("app.js", f"fetch('https://api.shop.io/v1?page=2&access_token={RANDOM}&q=1')"),
        ("app.js", f"headers: {{Authorization: 'Bearer {RANDOM}'}}"),
        ("app.js", f'"line\\n{TOKEN}"'),
        ("wp-config.php", f"define('DB_PASSWORD', '{RANDOM}');"),
        ("Db.java", f'source.setPassword("{RANDOM}");'),
        ("Db.cs", f'"Server=db;User Id=app;Password={RANDOM};"'),
        ("keys.h", f'#define API_KEY "{RANDOM}"'),
        ("main.rs", f'const API_TOKEN: &str = "{RANDOM}";'),
        ("settings.xml", f"<password>{RANDOM}</password>"),
        ("pod.yaml", f"- name: DB_PASSWORD\n  value: {RANDOM}"),
        ("pod.yaml", f"clientSecret: >-\n  {RANDOM}"),
        ("run.sh", f"deploy --api-key {RANDOM}"),
        ("run.sh", f"TOKEN=${{TOKEN:-{RANDOM}}}"),
        ("Dockerfile", f"ENV API_TOKEN {RANDOM}"),
        (".npmrc", f"//registry.shop.io/:_authToken={RANDOM}"),
        (".netrc", f"machine shop.io login ada password {RANDOM}"),
        ("log.json", f'"{{\\"password\\": \\"{RANDOM}\\"}}"'),
        ("db.py", "connect('mysql://app:hunter2" + "hunter@db.shop.io/shop')"),
        (
            "call.sh",
            f"curl -H 'Authorization: Basic {BASIC}'",
        ),
        ("db.py", "connect('mysql://app:Correct" + "HorseBattery@db.shop.io/shop')"),
        (".env.sample", f"TOKEN={TOKEN}"),
        ("yarn.lock", f'resolved "https://ada:{RANDOM}@npm.shop.io/a.tgz"'),
    ],
)
def test_a_secret_fails_however_it_is_written(root, path, text):
    report = reviewed(root, {path: text + "\n"})

    assert (report.verdict, len(report.findings)) == ("fail", 1)
    assert RANDOM.encode() not in redacted_file(text.encode())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("form.js", 'errors.password = "Password is required"'),
        ("form.js", 'errors.password = "auth.errors.passwordTooShort"'),
        ("pl.json", '{"password": "Nieprawidłowe", "newPassword": "Wachtwoordbevestiging"}'),
        ("http.py", 'CSRF_TOKEN = "X-CSRF-Token"\nAPI_KEY = "X-Amz-Security-Token-V2"'),
        ("yarn.lock", '    jsonwebtoken: "npm:^9.0.0"'),
        ("yarn.lock", f'  "@octokit/auth-token": "github:octokit/auth-token#{HEX}"'),
        ("package-lock.json", f'"js-token": "sha512-{RANDOM}{RANDOM}=="'),
        ("ci.yml", f"uses: actions/create-github-app-token@{HEX}\ntoken: ${{{{ secrets.T }}}}"),
        ("CHANGES.md", f"- Refresh the token {HEX}\n- Drop the password ({HEX})"),
        ("lexer.py", 'token = "punctuation.definition.string.begin"\nKMS_KEY = "fs.s3.kms.keyId"'),
        ("hash.py", 'password = "pbkdf2_sha256"\nPASSWORD = "^(?=.*[A-Z])(?=.*[0-9]).{8,}$"'),
        ("users.yml", f"password: $2b$12${RANDOM}\npassword_hash: {RANDOM}"),
        ("api.py", f'next_page_token = "{RANDOM}"\ntoken_id = "{RANDOM}"\nCACHE_KEY = "{HEX}"'),
        ("app.csproj", "<Reference Include='System, PublicKeyToken=b77a5c561934e089' />"),
        ("pay.js", f"const STRIPE_KEY = 'pk_live_{RANDOM}', token = '0x{HEX}'"),
        ("app.py", "token = compute_hmac_sha256(b64_key, nonce2)\nsecret = self._jwtSecretV2"),
        ("compose.yml", "POSTGRES_PASSWORD: postgres123\nURL: postgres://app:s3cr3tpw@db/shop"),
        ("tests/test_login.py", f'login(password="{CHOSEN}")'),
        ("README.md", "ghp_" + "x" * 36 + "\nsk-ant-api03-your-key-goes-right-here-please-ok"),
        ("README.md", "AKIA" + "IOSFODNN7EXAMPLE\nsk_test_" + "4eC39HqLyjWDarjtT1zdp7dc"),
        ("README.md", "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY"),
        ("README.md", "Authorization: Basic " + base64.b64encode(b"username:password").decode()),
        ("README.md", f"{HEADER}\nMIIEowIBAAKCAQEA...\n{FOOTER}"),
        ("pem.py", f'START = "{HEADER}"\ndef readEncryptedPrivateKeyFromFile(): ...\n"{FOOTER}"'),
        ("spin.css", ".sk-ant-design-spinner-container-wrapper-inner {}"),
        (".env.example", "API_KEY=your-api-key\nDB_PASSWORD=changeme\nSECRET=<random>"),
    ],
)
def test_what_only_resembles_a_secret_passes(root, path, text):
    assert reviewed(root, {path: text + "\n"}).findings == []


@pytest.mark.parametrize("text", [f"AIza{RANDOM}longer", f"Use password=ab){RANDOM}&x, please"])
def test_what_may_be_a_secret_is_redacted_whole(text):
    assert RANDOM.encode() not in redacted_file(text.encode())


def test_a_finding_reads_as_a_reason_and_covers_every_line(root):
    (finding,) = reviewed(root, {"a.py": f"\n'{TOKEN}'\n'{OTHER_TOKEN}'\n"}).findings

    assert finding.id == "content.noSecrets.githubToken"
    assert finding.message == (
        "Line 2 of a.py adds what looks like a GitHub token, as does 1 more line. "
        "Read it from the environment, or use a placeholder."
    )


def severities(report):
    return [(each.severity, each.path, each.line, each.preexisting) for each in report.findings]


def test_a_secret_that_the_file_held_warns_and_hides_no_new_one(root):
    write_files(root, {"a.py": f"'{TOKEN}'\n".encode("utf-16")})

    kept = reviewed(root, {"a.py": f"import os\n'{TOKEN}'\n"})
    added = reviewed(root, {"a.py": f"'{TOKEN}'\n'{OTHER_TOKEN}'\n"})

    assert (kept.verdict, severities(kept)) == ("pass", [("warn", "a.py", 2, True)])
    assert severities(added) == [("error", "a.py", 2, False), ("warn", "a.py", 1, True)]


def test_a_key_stays_the_same_key_when_it_is_indented(root):
    write_files(root, {"a.yml": KEY.replace("\n", "\r\n")})

    assert reviewed(root, {"a.yml": textwrap.indent(KEY, "  ")}).verdict == "pass"


@pytest.mark.parametrize(
    ("source", "left", "verdict"),
    [
        ("old.py", None, "pass"),
        ("old.py", "import new\n", "pass"),
        ("old.py", f"'{TOKEN}' # copied\n", "fail"),
        ("private.py", None, "fail"),
    ],
)
def test_a_secret_may_move_but_not_spread_or_leave_an_ignored_file(root, source, left, verdict):
    write_files(root, {source: f"'{TOKEN}'\n", ".gitignore": "private.py\n"})

    assert reviewed(root, {source: left, "new.py": f"\n'{TOKEN}'\n"}).verdict == verdict


@pytest.mark.parametrize("path", [".env", "app/.env", "a/b/.env.local", ".ENV.production"])
def test_every_write_to_a_real_env_file_fails(root, path):
    reports = [reviewed(root, {path: "A=1\n"})]
    write_files(root, {path: "A=1\n"})
    reports += [reviewed(root, {path: "A=2\n"}), reviewed(root, {path: None})]

    assert [found(each) for each in reports] == [[("path.noEnvFiles", path)]] * 3


def test_a_secret_in_an_env_file_is_a_finding_only_where_git_would_take_it(root):
    write_files(root, {".gitignore": ".env.local\n"})

    report = reviewed(root, {".env": f"A={TOKEN}\n", ".env.local": f"A={TOKEN}\n"})

    assert [path for name, path in found(report) if "noSecrets" in name] == [".env"]


def test_lock_files_and_examples_of_env_files_can_be_changed(root):
    paths = ["uv.lock", "web/pnpm-lock.yaml", ".env.example", "app/.env.local.sample"]
    paths += [".env.template", ".envrc", ".env.d.ts", "lib/.env/pyvenv.cfg"]
    write_files(root, dict.fromkeys(paths, "a\n"))

    assert reviewed(root, dict.fromkeys(paths, "b\n")).findings == []


def test_the_gates_own_files_fail(root):
    path = ".github/hooks/axiom-gate.json"

    assert found(reviewed(root, {path: "{}"})) == [("path.deny", path)]


def test_a_profile_can_extend_review_and_adjust_its_checks(root):
    checks = [
        check("path.noEnvFiles", allowPaths=["web/.env"]),
        check("content.noNewSecrets", allowPaths=["tests/**"], disable=["awsKey"]),
    ]
    write_profile(root, "team", extends="review", checks=checks)
    files = {"web/.env": "A=1", ".env": "A=1", "tests/a": TOKEN, "b": AWS_KEY, "c": TOKEN}

    assert [path for _, path in found(report_on(root, files, "team"))] == ["c", ".env"]


def test_a_plan_that_names_strict_faces_it_too_and_a_secret_is_reported_once(root):
    write_files(root, {"uv.lock": "a"})

    report = reviewed(root, {"uv.lock": "b", "a.py": TOKEN}, profile="strict")

    assert found(report) == [
        ("content.noSecrets.githubToken", "a.py"),
        ("repo.noOverwriteOf", "uv.lock"),
    ]


def test_a_plan_cannot_hold_our_predicates(root):
    report = reviewed(root, {"a": "a"}, checks=[check("path.noEnvFiles", "mine")])

    assert codes(report) == [("mine", "ERR_POLICY_FLOOR")]


def test_it_runs_without_a_root(root):
    assert run_checks(seal(root, {"a": "a"}), None, "review").verdict == "pass"
    assert run_checks(seal(root, {"a": TOKEN}), None, "review").verdict == "fail"


def test_a_bom_does_not_hide_a_secret_in_plain_bytes():
    content = b"\xff\xfe\0\0\n" + TOKEN.encode()

    assert [each.value for each in secrets_in(content, "run.sh")] == [TOKEN.encode()]
