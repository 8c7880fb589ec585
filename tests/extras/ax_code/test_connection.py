import json
import logging

import pytest

from axiom_tui.extras.ax_code import connection
from axiom_tui.model.errors import AxiomError, Code
from tests.support.ax_code_server import AxCodeServer


def failure_of(action, *arguments):
    with pytest.raises(AxiomError) as raised:
        action(*arguments)
    assert raised.value.message.isprintable()
    return raised.value


@pytest.mark.parametrize("url", ["", "host:1", "ftp://u:hush@host", "http://", "http://u:hush@h:x"])
def test_a_bad_url_is_a_usage_error(connect, url):
    error = failure_of(connect, url)
    assert error.code is Code.USAGE
    assert "hush" not in error.message


def test_credentials_come_from_the_environment(connect, monkeypatch, root):
    with AxCodeServer(password="hush", username="me", token="tok") as server:
        assert "AX_CODE_SERVER_PASSWORD" in failure_of(connect(server.url).recipients).message
        monkeypatch.setenv("AX_CODE_SERVER_PASSWORD", "hush")
        monkeypatch.setenv("AX_CODE_SERVER_USERNAME", "me")
        assert "AX_CODE_RUNTIME_TOKEN" in failure_of(connect(server.url).recipients).message
        monkeypatch.setenv("AX_CODE_RUNTIME_TOKEN", "t\nök")
        assert failure_of(connect(server.url).recipients).code is Code.DAEMON_AUTH
        monkeypatch.setenv("AX_CODE_RUNTIME_TOKEN", "tok")
        assert connect(server.url).recipients() == []
    assert {request["query"]["directory"] for request in server.requests} == {str(root)}


def test_a_password_in_the_url_is_used_but_never_shown(connect, caplog):
    caplog.set_level(logging.DEBUG)
    with AxCodeServer(password="hush") as server:
        channel = connect(server.url.replace("//", "//ax-code:hush@"))
        assert channel.recipients() == []
        server.fail_next(400, body=json.dumps({"message": "bad\n\x1b[2J hush"}))
        echoed = failure_of(channel.recipients)
        server.drop_next()
        dropped = failure_of(channel.recipients)
    assert server.url in caplog.text
    assert "hush" not in echoed.message + dropped.message + caplog.text


def test_proxies_and_redirects_lead_nowhere(server, connect, monkeypatch):
    with AxCodeServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        server.fail_next(307, headers={"location": f"{elsewhere.url}/session"})
        assert failure_of(connect(server.url).recipients).code is Code.NET_DENIED
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (400, None, Code.INVALID_INPUT),
        (401, "Unauthorized", Code.DAEMON_AUTH),
        (404, None, Code.NOT_FOUND),
        (409, None, Code.CONFLICT),
        (429, None, Code.EBUSY),
        (502, "<html>", Code.NET_FAILED),
        (200, "<html>", Code.NET_FAILED),
        (200, '{"generation": ', Code.NET_FAILED),
        (200, '{"generation":null,"receipts":[{"clientID":"a","status":"new"}]}', Code.NET_FAILED),
    ],
)
def test_every_bad_answer_has_a_code(server, channel, agent, status, body, code):
    server.fail_next(status, on="/steering", body=body)
    assert failure_of(channel.notes, agent).code is code


def test_a_hung_or_dead_server_is_an_error(server, channel, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 0.2)
    server.hang_next()
    assert "did not finish" in failure_of(channel.recipients).message
    server.stop()
    assert "Cannot connect" in failure_of(channel.recipients).message


def test_a_rate_limit_is_waited_out_without_calls(server, channel, monkeypatch):
    server.fail_next(429, headers={"retry-after": "7"})
    assert "7 s" in failure_of(channel.recipients).message
    assert failure_of(channel.recipients).code is Code.EBUSY
    assert len(server.requests) == 1
    later = connection.monotonic() + 7
    monkeypatch.setattr(connection, "monotonic", lambda: later)
    assert channel.recipients() == []


def test_an_id_cannot_name_another_endpoint(server, channel, agent):
    assert failure_of(channel.send, agent._replace(key="../x"), "hi", "a").code is Code.NOT_FOUND
    assert server.requests == []
