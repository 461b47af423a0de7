"""HTTP, and the limits on what clients can hold."""

import contextlib
import select
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from types import SimpleNamespace

import pytest

from corewatch.daemon.web.connections import MAX_CONNECTIONS, Connection
from corewatch.daemon.web.messages import plain
from corewatch.daemon.web.routes import MAX_SCRAPES
from corewatch.daemon.web.server import Server
from corewatch.model.errors import UserError
from testbed.exporter import COREWATCH
from testbed.programs import tool, wait_for
from tests.live.web.serving import TLS, serving

STALLED = (sys.executable, Path(__file__).with_name("stalled.py"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("site"), "--web.telemetry-path=/figures") as site:
        wait_for(lambda: site.get("/-/ready").status == 200)
        yield site


@contextlib.contextmanager
def held_open(site, count, greeting=b""):
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(site.connect()).sendall(greeting)
        yield


def test_the_telemetry_path_moves_the_metrics(site):
    assert b"corewatch_build_info" in site.get("/figures?module=x").body
    assert site.get("/metrics").status == 404
    assert b'href="./figures"' in site.get("/").body


def test_head_and_get_share_a_connection(site):
    with contextlib.closing(site.http()) as connection:
        connection.request("HEAD", "/-/healthy")
        head, first = connection.getresponse(), connection.sock
        head.read()
        connection.request("GET", "/-/healthy")
        assert len(connection.getresponse().read()) == int(head.headers["Content-Length"]) > 0
        assert connection.sock is first


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"GET / HTTP/1.0\r\n\r\n", 200),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 15_000 + b"\r\n\r\n", 200),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 17_000, 431),
        (b"GET /" + b"x" * 17_000, 431),
        (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 200 + b"\r\n", 431),
        (b"POST /figures HTTP/1.1\r\n\r\n", 501),
        (b"GET /%ff%00 HTTP/1.1\r\n\r\n", 404),
        (b"\xff\x00 what\r\n\r\n", 400),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_odd_requests_get_a_status(site, data, status):
    assert site.send(data) == status


def test_a_busy_port_is_named(site):
    with pytest.raises(UserError, match=f"127.0.0.1:{site.port}: Address already in use$"):
        Server(f"127.0.0.1:{site.port}", routes=None)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_it_goes_on_accepting_whatever_ends_a_connections_thread():
    def respond(request):
        if request.path == "/fails":
            raise SystemExit  # which no handler catches
        return plain(HTTPStatus.OK, "Fine.")

    server = Server("127.0.0.1:0", SimpleNamespace(respond=respond))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for path in ("/fails", "/", "/", "/fails", "/fails", "/fails", "/fails", "/"):
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
            client.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
            assert client.makefile("rb").read().startswith(b"HTTP/1.1 200") == (path == "/")


def test_an_ipv6_address():
    server = Server("[::1]:0", routes=None)
    socket.create_connection(("::1", server.port)).close()


def test_fifty_tls_scrapers_are_answered_beside_200_silent_connections(tmp_path):
    with serving(tmp_path, tls_server_config=TLS) as site, held_open(site, 200):
        tls = site.client()
        wait_for(lambda: site.get("/-/ready", tls=tls).status == 200)
        began = time.monotonic()
        with ThreadPoolExecutor(50) as pool:
            answers = list(pool.map(lambda _: site.get("/metrics", tls=tls), range(50)))
        print(f"the last answer came after {time.monotonic() - began:.2f} s")
    assert [b"corewatch_build_info" in answer.body for answer in answers] == [True] * 50


@pytest.mark.parametrize("greeting", [b"", b"GET / HT"], ids=["silent", "stalled"])
def test_more_idle_clients_than_the_cap_lock_nobody_out(site, greeting):
    with contextlib.closing(site.http(source="127.0.0.2")) as bystander:
        bystander.request("GET", "/-/healthy")
        bystander.getresponse().read()
        with held_open(site, 2 * MAX_CONNECTIONS, greeting):
            assert site.get("/figures").status == 200
            assert len(site.process.net_connections("tcp")) <= MAX_CONNECTIONS + 2
            bystander.request("GET", "/-/healthy")  # the oldest, but from a modest host
            assert bystander.getresponse().status == 200


def test_idle_clients_leave_the_sweep_its_descriptors(tmp_path):
    with (
        serving(tmp_path, command=(tool("prlimit"), "--nofile=128", COREWATCH)) as site,
        held_open(site, 200),
    ):
        assert b'collector_success{collector="process"} 1' in site.get("/metrics").body
        assert len(site.process.net_connections("tcp")) <= 64 + 2


def test_scrapers_that_give_up_leave_threads_and_sockets_bounded(tmp_path):
    with serving(tmp_path, command=STALLED) as site:
        for _ in range(3 * MAX_CONNECTIONS):
            with site.connect() as scraper:
                scraper.sendall(b"GET /metrics HTTP/1.1\r\n\r\n")
        assert site.get("/-/healthy").status == 200
        wait_for(lambda: MAX_SCRAPES + 2 <= site.process.num_threads() <= MAX_SCRAPES + 4)
        assert len(site.process.net_connections("tcp")) <= MAX_SCRAPES + 1
        assert site.get("/metrics").status == 503

        site.process.send_signal(signal.SIGUSR1)
        wait_for(lambda: site.process.num_threads() <= 4)
        assert site.get("/metrics").status == 200


def test_a_trickle_does_not_extend_the_deadline(tmp_path):
    with serving(tmp_path, command=STALLED) as site, site.connect() as silent:
        with site.connect() as slow:
            wait_for(lambda: select.select([slow], [], [], 0)[0] or not slow.send(b"G"))
        assert silent.recv(1) == b""


def test_a_client_that_reads_slowly_is_dropped():
    ours, theirs = socket.socketpair()
    done = threading.Event()

    def sip():
        while not done.wait(0.05):
            theirs.recv(1 << 18)

    with Connection(ours, "local") as connection, theirs, ThreadPoolExecutor() as pool:
        pool.submit(sip)
        connection.allow(0.3)
        try:
            with pytest.raises(TimeoutError):
                connection.write(bytes(1 << 24))
        finally:
            done.set()
            connection.evict()
