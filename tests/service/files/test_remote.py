import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from service.files.errors import RunError
from service.files.remote import Remote

ROWS = "street,city,country\n10 Dundas St,London,CA\n,,\n,zzqqxx,\n"


@contextmanager
def gateway(client, statuses):
    """Answers with each status in turn, and then as the real server does. It notes the requests' headers."""
    seen, statuses = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(self.headers)
            body, status = self.rfile.read(int(self.headers["Content-Length"])), next(statuses, 200)
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            if status == 200:
                self.wfile.write(client.post(self.path.removeprefix("/geo"), content=body).content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        threading.Thread(target=own.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{own.server_port}/geo", seen
        finally:
            own.shutdown()


@pytest.mark.parametrize("operation", ["parse", "geocode"])
def test_a_busy_deployment_gives_the_same_file_in_the_end(run, client, monkeypatch, operation):
    monkeypatch.setenv("WAYPOST_API_KEY", "secret")
    expected = run(ROWS, operation=operation).read_bytes()
    with gateway(client, [503]) as (url, seen):
        assert run(operation=operation, engine=Remote(url)).read_bytes() == expected
    assert [headers["Authorization"] for headers in seen] == ["Bearer secret"] * 2


def test_no_proxy_of_the_environment_sees_plain_http(run, client, server, monkeypatch):
    with gateway(client, []) as (url, seen):
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert "Canada" in run(ROWS, engine=Remote(f"http://127.0.0.1:{server.port}")).read_text()
    assert seen == []


@pytest.mark.parametrize(("status", "cause"), [(401, "WAYPOST_API_KEY"), (404, "base URL"), (503, "answered 503")])
def test_a_refusal_is_explained_and_leaves_no_output(run, client, tmp_path, status, cause):
    with gateway(client, [status]) as (url, _), pytest.raises(RunError, match=cause):
        run(ROWS, engine=Remote(url, patience_seconds=0))
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
