"""A loopback stand-in for `ax-code serve`, written from the description of its API."""

import json
import re
import threading
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

WAITING = ("queued", "waiting_for_idle", "paused")


class RefusedError(Exception):
    """Its arguments are the status and the message."""


@dataclass
class Session:
    id: str
    title: str
    parent: str | None = None
    generation: str | None = None
    receipts: dict = field(default_factory=dict)
    texts: dict = field(default_factory=dict)
    received: list = field(default_factory=list)
    """What the agent got, in order."""
    vetoes: bool = False
    """A lifecycle hook rejects every steer."""
    starts_turns: bool = True
    """When false, a prompt or a `send-now` leaves its row waiting."""

    def start_generation(self):
        self.generation = str(uuid4())

    def end_generation(self):
        self.generation = None
        for receipt in self._pending():
            receipt.update(status="rejected", reason="generation_ended_before_application")

    def apply_receipts(self):
        for receipt in self._pending():
            receipt.update(status="applied", messageID=f"msg_{uuid4().hex}")
            self.received.append(self.texts[receipt["clientID"]])

    def evict_receipts(self):
        self.receipts.clear()

    def steer(self, generation, client_id, text):
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,100}", client_id) or not text.strip():
            raise RefusedError(400, "Invalid steering input")
        if known := self.receipts.get(client_id):
            if (known["generation"], self.texts[client_id]) != (generation, text):
                raise RefusedError(409, "clientID was used for other content")
            return known
        receipt = {"sessionID": self.id, "generation": generation, "clientID": client_id}
        if generation != self.generation:
            receipt.update(status="rejected", reason="generation_not_active")
        elif self.vetoes:
            receipt.update(status="rejected", reason="admission_rejected")
        else:
            receipt.update(status="accepted")
        self.receipts[client_id], self.texts[client_id] = receipt, text
        return receipt

    def _pending(self):
        return [receipt for receipt in self.receipts.values() if receipt["status"] == "accepted"]


class AxCodeServer:
    def __init__(self, password=None, username="ax-code", token=None):
        self.sessions = {}
        self.tasks = {}
        self.requests = []
        """Each has `line` ("POST /task-queue"), `query` and `headers`."""
        self._basic = password and "Basic " + b64encode(f"{username}:{password}".encode()).decode()
        self._token = token
        self._faults = []
        self._lock = threading.Lock()
        self._released = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.ax_code = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.release()
        self._http.shutdown()
        self._http.server_close()

    def add_session(self, title="Fix the parser", busy=False, parent=None):
        session = Session(f"ses_{len(self.sessions) + 1}", title, parent)
        if busy:
            session.start_generation()
        self.sessions[session.id] = session
        return session

    def add_task(self, session, text, kind="followup", **fields):
        payload = {"body": {"parts": [{"type": "text", "text": text}]}}
        task = {
            "id": f"tsk_{len(self.tasks) + 1}",
            "sessionID": session.id,
            "kind": kind,
            "status": "queued",
            "priority": 0,
            "position": len(self.tasks),
            "title": text[:200],
            "payload": payload,
            "time": {"created": time.time() * 1000},
        }
        self.tasks[task["id"]] = task | fields
        return self.tasks[task["id"]]

    def end_turn(self, session):
        """The next row that is not paused starts by itself."""
        session.end_generation()
        for task in self._list_tasks({"sessionID": session.id, "status": "queued"})[:1]:
            self._start(task)

    def fail_next(self, status, on="", body=None, headers=None):
        """`on` is a regular expression that is searched for in "METHOD /path"."""
        reply = (status, _problem(status, "Refused") if body is None else body, headers or {})
        self._faults.append((on, lambda _: reply))

    def drop_next(self, on=""):
        """Do the work, then close the connection without an answer."""

        def drop(work):
            work()

        self._faults.append((on, drop))

    def hang_next(self, on=""):
        """Do the work, then hold the answer until `release`."""

        def hang(work):
            reply = work()
            self._released.wait()
            return reply

        self._released.clear()
        self._faults.append((on, hang))

    def release(self):
        self._released.set()

    def before_next(self, action, on=""):
        def race(work):
            action()
            return work()

        self._faults.append((on, race))

    def answer(self, line, query, headers, body):
        def work():
            with self._lock:
                try:
                    self._admit(query, headers)
                    status = 202 if line.endswith("prompt_async") else 200
                    return status, json.dumps(self._route(line, query, body)), {}
                except RefusedError as refusal:
                    return refusal.args[0], _problem(*refusal.args), {}

        with self._lock:
            self.requests.append({"line": line, "query": query, "headers": headers})
            fault = next((fault for fault in self._faults if re.search(fault[0], line)), None)
            if fault:
                self._faults.remove(fault)
        return fault[1](work) if fault else work()

    def _admit(self, query, headers):
        if self._basic and headers["authorization"] != self._basic:
            raise RefusedError(401, "Unauthorized")
        if self._token and headers["x-ax-code-runtime-token"] != self._token:
            raise RefusedError(403, "Forbidden")
        if "origin" in headers or not query.get("directory", "").startswith("/"):
            raise RefusedError(400, "Send an absolute directory and no Origin")

    def _route(self, line, query, body):
        match line.replace(" /", "/").split("/"):
            case ["GET", "session"]:
                return self._list_sessions(query.get("roots") == "true")
            case ["GET", "session", "status"]:
                busy = [session for session in self.sessions.values() if session.generation]
                return {session.id: {"type": "busy"} for session in busy}
            case [method, "session", session_id, action]:
                return self._on_session(_find(self.sessions, session_id), method, action, body)
            case ["GET", "task-queue"]:
                return self._list_tasks(query)
            case ["POST", "task-queue"]:
                return self.add_task(_find(self.sessions, body["sessionID"]), "", **body)
            case ["GET", "task-queue", task_id]:
                return _find(self.tasks, task_id)
            case ["POST", "task-queue", task_id, action]:
                return self._on_task(_find(self.tasks, task_id), action, body)
        raise RefusedError(404, "No such route")

    def _list_sessions(self, only_roots):
        return [
            {"id": session.id, "title": session.title, "time": {"created": 0, "updated": 0}}
            for session in reversed(self.sessions.values())
            if not (only_roots and session.parent)
        ]

    def _list_tasks(self, query):
        filters = {name: query[name] for name in ("sessionID", "status") if name in query}
        tasks = [task for task in self.tasks.values() if filters.items() <= task.items()]
        return tasks[: int(query.get("limit", 500))]

    def _on_session(self, session, method, action, body):
        match method, action:
            case "GET", "steering":
                return {"generation": session.generation, "receipts": [*session.receipts.values()]}
            case "POST", "steering" if body.keys() == {"expectedGeneration", "clientID", "text"}:
                return session.steer(body["expectedGeneration"], body["clientID"], body["text"])
            case "POST", "prompt_async":
                return self._start(self.add_task(session, body["parts"][0]["text"], "prompt"))
        raise RefusedError(400, "Invalid input")

    def _on_task(self, task, action, body):
        if task["status"] not in WAITING:
            raise RefusedError(400 if action == "steer" else 409, "The task is not waiting")
        if action == "steer":
            return self._steer_task(task)
        if action == "edit":
            task.update(body)
            return task
        if action == "send-now":
            task["status"] = "queued"
            task["position"] = min(other["position"] for other in self.tasks.values()) - 1
            return self._start(task)
        task["status"] = _find({"cancel": "cancelled", "pause": "paused"}, action)
        return task

    def _start(self, task):
        session = self.sessions[task["sessionID"]]
        if session.generation is None and session.starts_turns:
            session.start_generation()
            session.received.append(task["payload"]["body"]["parts"][0]["text"])
            task["status"], task["time"]["started"] = "running", time.time() * 1000
        return task

    def _steer_task(self, task):
        session, parts = self.sessions[task["sessionID"]], task["payload"]["body"]["parts"]
        if task["kind"] != "followup" or [part["type"] for part in parts] != ["text"]:
            raise RefusedError(400, "Only a follow-up of one text part can be steered")
        if session.generation is None:
            return {"item": task, "receipt": None, "reason": "generation_not_active"}
        text = parts[0]["text"]
        suffix = f"{session.generation[:8]}_{sha256(text.encode()).hexdigest()[:12]}"
        receipt = session.steer(session.generation, f"tq_{task['id']}_{suffix}", text)
        if receipt["status"] != "rejected":
            task["status"] = "cancelled"
            task["payload"].update(steeredInto=session.generation, steeredAt=time.time() * 1000)
        return {"item": task, "receipt": receipt}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        line, query = f"{self.command} {url.path}", dict(parse_qsl(url.query))
        if reply := self.server.ax_code.answer(line, query, self.headers, body):
            with suppress(ConnectionError):  # The client may have given up.
                self._send(*reply)

    def do_POST(self):
        self.do_GET()

    def _send(self, status, text, headers):
        self.send_response(status)
        for name, value in {"content-length": len(text.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Keeps requests off the test's stderr."""


def _find(table, key):
    if key not in table:
        raise RefusedError(404, f"Unknown id {key}")
    return table[key]


def _problem(status, message):
    return json.dumps({"name": "Error", "message": message, "status": status})
