import fcntl
import socket
import struct
import tempfile
from pathlib import Path

import pytest

from tests.real_agents.clis import CLIS
from tests.real_agents.machine import Machine

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@pytest.fixture(scope="session", autouse=True)
def _only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("The real CLIs run only without a network. Use `make test-agents`.", 2)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


@pytest.fixture(params=CLIS)
def agent(request):
    return request.param


@pytest.fixture
def machine(agent):
    # A socket's path must be short, and pytest's own folders are not.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        machine = Machine(Path(folder).resolve(), CLIS[agent])
        yield machine
        machine.close()
