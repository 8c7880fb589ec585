from contextlib import ExitStack, closing

import pytest

from axiom_tui.agents.notes.channel import Recipient
from axiom_tui.extras.ax_code.channel import AxCodeChannel
from tests.support.ax_code_server import AxCodeServer


@pytest.fixture(autouse=True)
def _no_credentials(monkeypatch):
    for name in ("AX_CODE_SERVER_PASSWORD", "AX_CODE_SERVER_USERNAME", "AX_CODE_RUNTIME_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with AxCodeServer() as running:
        yield running


@pytest.fixture
def connect(root):
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(closing(AxCodeChannel(url, root)))


@pytest.fixture
def channel(server, connect):
    return connect(server.url)


@pytest.fixture
def session(server):
    return server.add_session(busy=True)


@pytest.fixture
def agent(session):
    return Recipient(session.id, "AX Code", "")
