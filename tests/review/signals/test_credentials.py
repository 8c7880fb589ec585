import json

import pytest

from axiom_tui.engine.checks.secrets import find_secrets
from tests.support.projects import sealed, write_files
from tests.support.signals import places, raised

SECRET = "q7Zr" + "9vLk" + "2mXw"


def credentials(root, files):
    return [each for each in raised(root, files) if each.kind == "credential"]


@pytest.mark.parametrize(
    ("path", "template", "secret"),
    [
        ("config.json", '{"password": "@"}', SECRET),
        ("config.json", '{"apiKey":"@"}', "qZrVlKmX" + "wTbNcJhP"),
        ("app.py", "settings['client_secret'] = '@'", SECRET),
        ("app.py", 'SECRET_KEY = "@"', SECRET),
        ("main.go", 'token := "@"', SECRET),
        ("compose.yaml", "  POSTGRES_PASSWORD: @", SECRET),
        ("deploy.sh", "export API_TOKEN=@", SECRET),
        ("Dockerfile", "ENV DB_PASS=@", "hunter" + "2"),
        (".env.local", "DB_PASSWORD=@", "correct" + "horse"),
        ("db.js", "connect('postgres://app:@@db/shop')", SECRET),
        ("call.js", "headers = {Authorization: 'Bearer @'}", SECRET * 2),
        ("llm.py", "Client('sk-" + "ant-@')", SECRET * 3),
        ("pay.rb", "charge('sk_" + "live_@')", SECRET * 2),
    ],
)
def test_what_the_scan_misses_is_signalled_and_never_repeated(root, path, template, secret):
    content = "first\n" + template.replace("@", secret, 1) + "\n"
    assert find_secrets(content.encode()) == []

    signals = credentials(root, {path: content})

    assert places(signals) == [("credential", path, 2)]
    assert secret[:4] not in signals[0].message


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("en.json", '{"password": "Password", "token": "Enter token 2", "secret": "密码密码密码"}'),
        ("a.json", '{"token": "${API_TOKEN}", "apiKey": "your-key-here1", "secret": "<secret1>"}'),
        ("a.json", '{"jsonwebtoken": "^9.0.0-rc1", "token": "keyword.control.python3"}'),
        ("a.json", '{"token": "getAccessTokenSilently", "secret": "prod-db-v2"}'),
        ("a.py", "token = sha256hex\npassword = read(path2)"),
        ("a.yml", "token: ${{ secrets.TOKEN }}\npassword: !vault2\nmax_token: 1000000"),
        ("a.sh", "PASSWORD=$PASS2\nTOKEN=$(cat file1)\nPWD=/home/user1"),
        ("a.md", "postgres://user:password@localhost:5432/db\ntoken = client.get2(name)"),
        (".env", "PASSWORD=\nSECRET=changethis\nTOKEN=disabled"),
        (".env.example", "PASSWORD=postgres"),
    ],
)
def test_labels_references_and_placeholders_raise_nothing(root, path, line):
    assert credentials(root, {path: line + "\n"}) == []


@pytest.mark.parametrize(
    ("profile", "findings", "signals"),
    [
        ("review", [("a.py", 1), (".env", None)], [("a.py", 2)]),
        ("default", [("a.py", 2)], [(".env", None), ("a.py", 1)]),
    ],
)
def test_each_is_a_finding_or_a_signal_and_never_both(cli, root, profile, findings, signals):
    files = {"a.py": f"charge('sk_live_{SECRET * 2}')\npassword = 'admin2024'\n", ".env": "A=1\n"}
    digest = sealed(root, "pay", files).manifest_digest

    shown = json.loads(cli(root, "show", digest, "--json", "--profile", profile).out)

    reported = shown["report"]["findings"]
    assert [(each["path"], each["facts"].get("line")) for each in reported] == findings
    assert [(each["path"], each["line"]) for each in shown["signals"]] == signals


@pytest.mark.parametrize(
    ("path", "is_signalled"), [("app/.env", True), ("prod.env", True), ("sample.env", False)]
)
def test_a_file_of_environment_settings_is_signalled(root, path, is_signalled):
    assert places(raised(root, {path: "A=1\n"})) == [("env-file", path, None)] * is_signalled


def test_a_credential_that_was_there_before_raises_nothing(root):
    write_files(root, {".env": f"TOKEN={SECRET}\n"})

    assert credentials(root, {".env": f"TOKEN={SECRET}\nDEBUG=1\n"}) == []


def test_a_credential_in_the_intent_is_signalled(root):
    signals = raised(root, {"a": "a\n"}, intent=f"Log in with password={SECRET}")

    assert places(signals) == [("credential", None, None)]
