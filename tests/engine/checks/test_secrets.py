import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.engine.checks.secrets import PATTERNS, Secret, find_secrets, match_fingerprint
from tests.support.checks import AWS_KEY, check, found, report_on
from tests.support.projects import applied, write_files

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
SAMPLES = CREDENTIALS | PERSONAL_DATA
KEY_BLOCK = CREDENTIALS["privateKey"] + "\n%s\n-----END RSA " + "PRIVATE KEY-----"
# Each pair differs only after the part that the pattern needs, where there is such a part.
TWO_SECRETS = {
    "awsKey": (AWS_KEY, AWS_KEY[:-1] + "8"),
    "githubToken": (CREDENTIALS["githubToken"] + "a", CREDENTIALS["githubToken"] + "b"),
    "privateKey": (KEY_BLOCK % "b25l", KEY_BLOCK % "dHdv"),
    "jwt": (CREDENTIALS["jwt"] + "a", CREDENTIALS["jwt"] + "b"),
    "slackToken": (CREDENTIALS["slackToken"] + "a", CREDENTIALS["slackToken"] + "b"),
    "credentialAssignment": (f'pwd = "{VALUE}"', f'token = "{VALUE.upper()}"'),
    "cnp": (PERSONAL_DATA["cnp"], "2800101221146"),
    "email": (PERSONAL_DATA["email"], "ion.pop@firma.ro"),
    "phoneRo": (PERSONAL_DATA["phoneRo"], "0712345679"),
    "card": (PERSONAL_DATA["card"], "5555 5555 5555 4444"),
}
FRAGMENTS = st.one_of(
    st.binary(max_size=12),
    st.sampled_from([text.encode() for text in SAMPLES.values()]),
    st.sampled_from([b'pwd="', b"token:'", b'"', b"'", b"eyJ", b"@", b".", b"-", b"1", b"\n"]),
    st.sampled_from([b"\xff", b"\xc2", b"\xed\xa0\x80", b"\xf0\x9f", b"\x00"]),
)


def facts_for(root, *lines):
    everything = check("content.noSecrets", pii=True)
    report = report_on(root, {"app.py": "\n".join(lines)}, floor="permissive", checks=[everything])
    (finding,) = report.findings
    return finding.facts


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


@pytest.mark.parametrize("pattern", SAMPLES)
def test_every_hit_of_a_file_full_of_them_is_collected(pattern):
    # At this size a quadratic scan would take minutes.
    one, other = TWO_SECRETS[pattern]
    content = f"{one}\n" * 30_000 + other
    assert len(PATTERNS[pattern].texts_in(content.encode())) == 2


@settings(max_examples=500)
@given(st.lists(FRAGMENTS, max_size=12).map(b"".join))
def test_any_bytes_give_a_result(content):
    lines = dict(find_secrets(content, pii=True))
    assert all(1 <= line <= content.count(b"\n") + 1 for line in lines.values())
    for name, pattern in PATTERNS.items():
        texts = pattern.texts_in(content)
        assert bool(texts) == (name in lines)
        assert re.fullmatch("[0-9a-f]{16}", match_fingerprint(texts))


@pytest.mark.parametrize("pattern", SAMPLES)
def test_the_fingerprint_changes_with_the_secrets_and_nothing_else(pattern, root):
    one, other = TWO_SECRETS[pattern]
    applied(root, "makes-the-store", {"absent": None})
    both = facts_for(root, one, other)["match"]
    assert facts_for(root, "moved", other, one, one, "edited")["match"] == both
    assert len({both, facts_for(root, one)["match"], facts_for(root, other)["match"]}) == 3


@pytest.mark.parametrize("pattern", SAMPLES)
def test_secrets_are_preexisting_only_if_the_replaced_file_held_them_all(pattern, root):
    one, other = TWO_SECRETS[pattern]
    assert "preexisting" not in facts_for(root, one)
    write_files(root, {"app.py": one})
    assert facts_for(root, "edited", one)["preexisting"] is True
    assert "preexisting" not in facts_for(root, one, other)
    assert "preexisting" not in facts_for(root, other)


def test_a_value_that_becomes_a_credential_is_not_preexisting(root):
    write_files(root, {"app.py": f'title = "{VALUE}"'})
    assert "preexisting" not in facts_for(root, CREDENTIALS["credentialAssignment"])
