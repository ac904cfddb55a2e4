"""A small HTTP server on loopback, in place of a service that a test cannot have."""

import contextlib
import json
import threading

from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response


@contextlib.contextmanager
def answering(reply):
    """`reply` gives a request's status and its body, which is bytes or is sent as JSON."""

    @Request.application
    def application(request):
        status, body = reply(request)
        return Response(body if isinstance(body, bytes) else json.dumps(body), status)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
