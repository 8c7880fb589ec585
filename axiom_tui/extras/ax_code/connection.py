"""HTTP to one AX Code server: its address, credentials, timeouts and rate limit."""

import math
import os
import threading
from base64 import b64encode
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx2
from pydantic import TypeAdapter, ValidationError

from axiom_tui.diff.visible import visible
from axiom_tui.extras.ax_code import errors
from axiom_tui.extras.ax_code.wire import ApiError
from axiom_tui.model.errors import AxiomError, Code

TIMEOUT_SECONDS = 5.0
RATE_WINDOW_SECONDS = 60
LONGEST_EXPLANATION = 200

Parsed = TypeVar("Parsed")


class Connection:
    def __init__(self, url: str, directory: Path) -> None:
        address = _parse(url)
        # The HTTP library logs each URL, so credentials travel in headers only.
        self._base = address.copy_with(username=None, password=None, query=None, fragment=None)
        self._origin = f"{address.scheme}://{address.netloc.decode()}"
        self._directory = os.fsencode(directory.absolute())
        self._headers, self._secrets = _credentials(address)
        self._lock = threading.Lock()
        self._client: httpx2.Client | None = None
        self._closed = False
        self._limited_until: dict[str, float] = {}

    def get(self, path: str, shape: TypeAdapter[Parsed], **query: str | int) -> Parsed:
        return self._call("GET", path, shape, query, None)

    def post(self, path: str, shape: TypeAdapter[Parsed], body: Any = None) -> Parsed:
        return self._call("POST", path, shape, {}, body)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._client is not None:
                self._client.close()

    def _call(
        self, method: str, path: str, shape: TypeAdapter[Parsed], query: dict[str, Any], body: Any
    ) -> Parsed:
        wait = self._limited_until.get(method, 0) - monotonic()
        if wait > 0:
            raise errors.rate_limited(math.ceil(wait))
        target = f"{path}?{urlencode({'directory': self._directory, **query})}"
        response, content = self._exchange(method, target, body)
        if response.status_code == 429:
            seconds = _retry_after(response)
            self._limited_until[method] = monotonic() + seconds
            raise errors.rate_limited(seconds)
        if not response.is_success:
            raise errors.refused(response.status_code, self._explanation(content))
        try:
            return shape.validate_json(content)
        except ValidationError:
            raise errors.unreadable(self._origin) from None

    def _exchange(self, method: str, target: str, body: Any) -> tuple[httpx2.Response, bytes]:
        # The library's timeout is per read, which an endless answer would never reach.
        deadline = monotonic() + TIMEOUT_SECONDS
        content = bytearray()
        try:
            with self._open().stream(method, target, json=body, timeout=TIMEOUT_SECONDS) as reply:
                for chunk in reply.iter_bytes():
                    content += chunk
                    if monotonic() > deadline:
                        raise errors.unanswered(self._origin)
                return reply, bytes(content)
        # `from None`, because the library's messages can quote a header.
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL, UnicodeError):
            raise errors.unreachable(self._origin) from None
        except (httpx2.HTTPError, OSError, RuntimeError):  # RuntimeError: closed meanwhile.
            raise errors.unanswered(self._origin) from None

    def _open(self) -> httpx2.Client:
        with self._lock:
            if self._closed:
                raise AxiomError(Code.NET_FAILED, "The link to AX Code is closed. Open it again.")
            if self._client is None:
                _check_headers(self._headers)
                self._client = httpx2.Client(
                    base_url=self._base,
                    headers=self._headers,
                    follow_redirects=False,
                    trust_env=False,
                )
            return self._client

    def _explanation(self, content: bytes) -> str:
        try:
            message = ApiError.model_validate_json(content).message
        except ValidationError:
            return ""
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return visible(" ".join(message.split())[:LONGEST_EXPLANATION])


def _parse(url: str) -> httpx2.URL:
    # The URL is not quoted: it may hold a password.
    unusable = AxiomError(
        Code.USAGE, "--ax-code needs an http or https URL. Pass one like http://127.0.0.1:4096."
    )
    try:
        address = httpx2.URL(url)
        has_host = bool(address.host)
    except (httpx2.InvalidURL, UnicodeError):
        raise unusable from None
    has_valid_port = address.port is None or 0 < address.port < 2**16
    if address.scheme not in ("http", "https") or not has_host or not has_valid_port:
        raise unusable
    return address


def _credentials(address: httpx2.URL) -> tuple[dict[str, str], list[str]]:
    """The headers to send, and the strings that must never be shown, longest first."""
    username = os.environ.get("AX_CODE_SERVER_USERNAME") or address.username or "ax-code"
    password = os.environ.get("AX_CODE_SERVER_PASSWORD") or address.password
    token = os.environ.get("AX_CODE_RUNTIME_TOKEN", "").strip()
    basic = b64encode(os.fsencode(f"{username}:{password}")).decode()
    headers = {}
    if password:
        headers["authorization"] = f"Basic {basic}"
    if token:
        headers["x-ax-code-runtime-token"] = token
    secrets = [secret for secret in (basic, password, address.password, token) if secret]
    return headers, sorted(secrets, key=len, reverse=True)


def _check_headers(headers: dict[str, str]) -> None:
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise AxiomError(
            Code.DAEMON_AUTH,
            "AX_CODE_RUNTIME_TOKEN holds a character that no token has. Copy the token again.",
        )


def _retry_after(response: httpx2.Response) -> int:
    try:
        seconds = int(response.headers.get("retry-after", ""))
    except ValueError:
        return RATE_WINDOW_SECONDS
    return min(max(seconds, 0), RATE_WINDOW_SECONDS)
