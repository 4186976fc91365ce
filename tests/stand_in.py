"""A server on this machine that speaks OpenAI's chat protocol, with whatever faults a test gives it."""

import contextlib
import http.server
import json
import threading


def completion(content, finish_reason="stop", logprobs=None, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "logprobs": logprobs and {"content": logprobs}}
    usage = {"prompt_tokens": 30, "completion_tokens": 4, "total_tokens": 34}
    return 200, {
        "choices": [choice | {"message": {"role": "assistant", "content": content, **message}}],
        "usage": usage,
    }


def labelled(label):
    return completion(json.dumps({"label": label}))


def refusal(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def row_of(request):
    content = request["messages"][-1]["content"]
    return json.loads(content if isinstance(content, str) else content[0]["text"])


@contextlib.contextmanager
def stand_in(respond):
    """`respond(request)` gives a status, a body and maybe headers. The server has `url`, `requests` and `keys`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(request)
            server.keys.append(self.headers["Authorization"])
            status, body, *headers = respond(request)
            content = (body if isinstance(body, str) else json.dumps(body)).encode()
            with contextlib.suppress(OSError):  # the client may have given up
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(content),
                    **dict(*headers),
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.keys = f"http://127.0.0.1:{server.server_port}/v1", [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
