import pytest

from axiom_tui.engine.checks.secrets import Secret, find_secrets
from tests.checks.projects import AWS_KEY, check, found, report_on

VALUE = "plum river stone"
CREDENTIALS = {
    "awsKey": AWS_KEY,
    "githubToken": "ghp_" + "a1" * 18,
    "privateKey": "-----BEGIN RSA " + "PRIVATE KEY-----",
    "jwt": "eyJ" + "hbGc.cGF5.c2ln",
    "slackToken": "xoxb" + "-17-abc",
    "credentialAssignment": f'db_pwd = "{VALUE}"',
}
PERSONAL_DATA = {
    "cnp": "1800101221144",
    "email": "ana.pop@firma.ro",
    "phoneRo": "0712345678",
    "card": "4111 1111 1111 1111",
}


@pytest.mark.parametrize(("pattern", "text"), CREDENTIALS.items(), ids=CREDENTIALS)
def test_a_finding_gives_the_first_line_and_not_the_secret(pattern, text, root):
    report = report_on(root, {"app.py": f"é\r\n\n{text}\n{text}\n"})
    assert report.verdict == "fail"
    assert found(report) == [(f"content.noSecrets.{pattern}", "app.py")]
    assert report.findings[0].facts["line"] == 3
    assert text[-9:-1].encode() not in report.to_json()


@pytest.mark.parametrize(("pattern", "text"), PERSONAL_DATA.items(), ids=PERSONAL_DATA)
def test_personal_data_is_found_only_on_request(pattern, text, root):
    files = {"people.txt": f"list\n{text}\n"}
    assert report_on(root, files).verdict == "pass"
    report = report_on(root, files, checks=[check("content.noSecrets", "pii", pii=True)])
    assert found(report) == [(f"content.noSecrets.{pattern}", "people.txt")]
    assert report.findings[0].facts["line"] == 2
    assert text.encode() not in report.to_json()


@pytest.mark.parametrize(
    "text",
    [
        f"dbPassword: '{VALUE}'",
        f"API-KEY=`{VALUE}`",
        f'access_key\u00a0=\n  new String("{VALUE}")',
        f'token = "example token=" passwd="{VALUE}"',
        'secret = "😀😀😀😀"',
    ],
)
def test_assignments_that_count(text):
    assert [secret.pattern for secret in find_secrets(text.encode())] == ["credentialAssignment"]


@pytest.mark.parametrize(
    "text",
    [
        f'"password": "{VALUE}"',
        f'secret_key = "{VALUE}"',
        f'pwd: str = "{VALUE}"',
        f'pwd := "{VALUE}"',
        f"pwd = '{VALUE}\"",
        'pwd = "short 1"',
        'pwd = "ééééé 1"',
        'pwd = "${DB_PASSWORD}"',
        'pwd = "Change-Me-123"',
        'pwd = "settings.db_password"',
        AWS_KEY[:-1],
        "eyJhbGc..c2ln",
        "1800101221145",
        "git@firma.ro ana@mail.example.com logo@2x.png",
        "07123456789",
        "4111 1111 1111 1112, 0000 0000 0000 0000",
    ],
)
def test_lookalikes_do_not_count(text):
    assert find_secrets(text.encode(), pii=True) == []


def test_a_secret_deep_in_a_binary_file_is_found():
    content = b"\xff\x00\n" * 2_000_000 + AWS_KEY.encode()
    assert find_secrets(content) == [Secret("awsKey", 2_000_001)]


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        (b"", b"eyJ"),
        (b"", b'pwd="'),
        (b"", b"pwd=new "),
        (b"pwd", b" "),
        (b"-----", b"BEGIN "),
        (b"", b"a@"),
        (b"x@", b"a."),
        (b"", b"a"),
        (b"", b"1 "),
    ],
)
def test_repetitive_content_is_scanned_to_its_end(start, unit):
    # At this size a quadratic scan would take minutes.
    content = start + unit * (300_000 // len(unit)) + b"\n" + AWS_KEY.encode()
    assert find_secrets(content, pii=True) == [Secret("awsKey", 2)]
