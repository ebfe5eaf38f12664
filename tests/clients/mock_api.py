"""A scripted Messages API on loopback.

    with MockApi([bash("ls"), say("Done.")]) as api:
        ...  # point ANTHROPIC_BASE_URL at api.url, then look at api.requests

A script is a list of steps, or one function for every turn. A step is a Reply, or a function from the Request to one.
The step is chosen by the number of assistant messages in the request, so a retry gets the same one.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    block: dict
    model: str = ""  # by default, the one that was asked for
    fault: str = ""  # "malformed", "stall" or "refused"
    input_tokens: int = 100
    output_tokens: int = 10


def say(text, **options):
    return Reply({"type": "text", "text": text}, **options)


def use(tool, arguments, **options):
    return Reply({"type": "tool_use", "name": tool, "input": arguments}, **options)


def bash(command, **options):
    return use("Bash", {"command": command}, **options)


MALFORMED = say("", fault="malformed")  # a body that is not JSON, streamed or not
STALL = say("", fault="stall")  # no answer until the mock is closed
REFUSED = say("", fault="refused")  # HTTP 400, which a client does not retry


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


class Request(dict):
    """The body of one request."""

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self["messages"])

    @property
    def text(self):
        """Every string in the conversation."""
        return "\n".join(_strings(self["messages"]))

    @property
    def skill_folder(self):
        """The folder of the skill that was loaded last, or None."""
        return [None, *re.findall(r"Base directory for this skill: (.+)", self.text)][-1]

    @property
    def tool_results(self):
        """The text of each, in order."""
        blocks = [block for m in self["messages"] if isinstance(m["content"], list) for block in m["content"]]
        contents = [block.get("content", "") for block in blocks if block["type"] == "tool_result"]
        return [c if isinstance(c, str) else "\n".join(part.get("text", "") for part in c) for c in contents]


def _message(reply, request):
    calls = reply.block["type"] == "tool_use"
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": reply.model or request["model"],
        "content": [{**reply.block, "id": f"toolu_{uuid.uuid4().hex}"} if calls else reply.block],
        "stop_reason": "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }


def _stream(message):
    (block,) = message["content"]
    if block["type"] == "tool_use":
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    events = {
        "message_start": {"message": {**message, "content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": {**block, **empty}},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events.items())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.stray()
        request = Request(json.loads(body))
        reply = api.reply_to(request)
        kind = "text/event-stream" if request.get("stream") else "application/json"
        if reply.fault == "stall":
            api.closing.wait()
        elif reply.fault == "malformed":
            self.answer(200, kind, 'event: message_start\ndata: {"type": "message_st\n\n')
        elif reply.fault == "refused":
            error = {"type": "invalid_request_error", "message": "refused by the script"}
            self.answer(400, "application/json", json.dumps({"type": "error", "error": error}))
        else:
            message = _message(reply, request)
            self.answer(200, kind, _stream(message) if request.get("stream") else json.dumps(message))

    def stray(self):
        self.server.strays.append(f"{self.command} {self.path}")
        self.send_error(404)

    do_GET = do_HEAD = do_CONNECT = stray

    def answer(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class MockApi(ThreadingHTTPServer):
    """`script` may be replaced between runs. `model` answers for every reply that names none."""

    def __init__(self, script=(), model=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.model = model
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # those that offer tools: the others are the client's own chores
        self.strays = []  # anything else, such as a request to be a proxy, which is refused
        self.closing = threading.Event()
        self._errors = []

    def reply_to(self, request):
        step = say("Done.")
        if request.get("tools"):
            self.requests.append(request)
            if callable(self.script):
                step = self.script
            elif request.turn < len(self.script):
                step = self.script[request.turn]
        try:
            reply = step(request) if callable(step) else step
        except Exception as error:  # raised again on leaving, so that the test fails with the script's own error
            self._errors.append(error)
            reply = REFUSED
        return reply._replace(model=reply.model or self.model)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self._errors:
            raise self._errors[0]
