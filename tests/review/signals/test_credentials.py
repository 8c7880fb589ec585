import pytest

from axiom_tui.engine.checks.secrets import find_secrets
from tests.support.projects import write_files
from tests.support.signals import places, raised

SECRET = "q7Zr" + "9vLk" + "2mXw"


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

    signals = raised(root, {path: content})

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
    assert raised(root, {path: line + "\n"}) == []


def test_a_finding_of_the_scan_is_not_repeated_as_a_signal(root):
    content = f"api_key = '{SECRET}'\n"

    assert find_secrets(content.encode())
    assert raised(root, {"a.py": content}) == []


def test_a_credential_that_was_there_before_raises_nothing(root):
    write_files(root, {".env": f"TOKEN={SECRET}\n"})

    assert raised(root, {".env": f"TOKEN={SECRET}\nDEBUG=1\n"}) == []


def test_a_credential_in_the_intent_is_signalled(root):
    signals = raised(root, {"a": "a\n"}, intent=f"Log in with password={SECRET}")

    assert places(signals) == [("credential", None, None)]
