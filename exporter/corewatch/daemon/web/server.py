"""The HTTP server: a thread for each connection, and none of them can hold up another."""

import errno
import io
import logging
import re
import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import NoReturn
from urllib.parse import unquote

from corewatch.daemon.web.connections import (
    IDLE_SECONDS,
    MAX_REQUEST_BYTES,
    REQUEST_SECONDS,
    Connection,
    ConnectionPool,
    RequestTooLarge,
)
from corewatch.daemon.web.messages import HttpRequest, HttpResponse, plain
from corewatch.daemon.web.routes import Routes
from corewatch.daemon.web.security import Security
from corewatch.model.errors import UserError

log = logging.getLogger(__name__)

_ADDRESS = re.compile(r"(?:\[(?P<v6>[^]]+)\]|(?P<host>[^]:[]*)):(?P<port>[0-9]{1,5})")
_BACKLOG = 1024
_SPARE_THREADS = 2  # to start one costs a tenth of a small scrape
_TLS_HANDSHAKE = b"\x16"


class Server:
    def __init__(self, address: str, routes: Routes, security: Security | None = None) -> None:
        self._routes = routes
        self._security = security
        self._pool = ConnectionPool()
        self._listener = listen(address)
        self._lock, self._accepting = threading.Lock(), 1

    @property
    def port(self) -> int:
        return int(self._listener.getsockname()[1])

    def serve_forever(self) -> NoReturn:
        while True:
            self._accept()
            with self._lock:
                self._accepting += 1

    def _accept(self) -> None:
        """Serve what it accepts, once another thread is there to accept the next.

        Returns when enough others are.
        """
        while True:
            try:
                sock, (host, *_) = self._listener.accept()
            except OSError as error:
                log.debug("cannot accept a connection: %s", error)
                if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM):
                    self._pool.make_room()
                continue
            connection = Connection(sock, host)
            self._pool.add(connection)
            try:
                self._stop_accepting()
            except RuntimeError:  # at the cgroup's limit on tasks
                self._pool.remove(connection)
                self._pool.make_room()
                continue
            self._serve(connection)
            with self._lock:
                if self._accepting >= _SPARE_THREADS:
                    return
                self._accepting += 1

    def _stop_accepting(self) -> None:
        with self._lock:
            if self._accepting > 1:
                self._accepting -= 1
            else:
                threading.Thread(target=self._accept, daemon=True).start()

    def _serve(self, connection: Connection) -> None:
        try:
            if not (first_byte := connection.first_byte()):
                return
            connection.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            context = self._security.tls_context() if self._security else None
            if context and first_byte == _TLS_HANDSHAKE:
                connection.start_tls(context)
            elif context:
                _Handler(connection, self._routes, self._security).demand_tls()
                return
            _Handler(connection, self._routes, self._security).handle()
        except OSError as error:
            log.debug("connection from %s ended: %s", connection.host, error)
        finally:
            self._pool.remove(connection)


def listen(address: str) -> socket.socket:
    match = _ADDRESS.fullmatch(address)
    if not match or int(match["port"]) > 65535:
        raise UserError(
            f"--web.listen-address: expected HOST:PORT, [IPV6]:PORT or :PORT, not {address!r}"
        )
    host, port = match["v6"] or match["host"], int(match["port"])
    try:
        if host in ("", "::") and socket.has_dualstack_ipv6():
            return socket.create_server(
                ("", port), family=socket.AF_INET6, dualstack_ipv6=True, backlog=_BACKLOG
            )
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, *_, where = min(found)  # IPv4 where a name has both
        return socket.create_server(where, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UserError(f"cannot listen on {address}: {cause}") from None


class _Handler(BaseHTTPRequestHandler):
    """The standard library's HTTP parsing, over a Connection."""

    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"  # so that a garbled request gets a status line too
    error_content_type = "text/plain; charset=utf-8"
    error_message_format = "%(message)s\n"

    def __init__(self, connection: Connection, routes: Routes, security: Security | None) -> None:
        self._connection = connection
        self._routes = routes
        self._security = security
        self.rfile = self._reader = io.BufferedReader(connection)
        self.wfile = connection  # type: ignore[assignment]
        self.command = self.requestline = ""
        self.request_version = self.default_request_version

    def handle(self) -> None:
        self.close_connection = True
        try:
            self.handle_one_request()
            while not self.close_connection:
                self._connection.allow(IDLE_SECONDS)
                self._reader.peek(1)
                self._connection.allow(REQUEST_SECONDS)
                self.handle_one_request()
        except RequestTooLarge:
            self.send_error(
                HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
                f"Headers are limited to {MAX_REQUEST_BYTES} bytes",
            )

    def demand_tls(self) -> None:
        self._reader.peek(1)  # closing on unread data would reset the connection
        self.send_error(HTTPStatus.BAD_REQUEST, "This port speaks HTTPS")

    def do_GET(self) -> None:
        if self.headers.get("Content-Length", "0") != "0" or "Transfer-Encoding" in self.headers:
            self.close_connection = True  # bodies are never read
        refusal = None
        if self._security:
            refusal = self._security.refusal(self._connection, self.headers["Authorization"])
        self._send(refusal or self._route())

    do_HEAD = do_GET

    def _route(self) -> HttpResponse:
        request = HttpRequest(
            unquote(self.path.partition("?")[0]),
            self.headers.get("Accept", ""),
            self.headers.get("Accept-Encoding", ""),
        )
        with self._connection.working():
            try:
                return self._routes.respond(request)
            except Exception:
                log.exception("cannot serve %r", request.path)
                return plain(HTTPStatus.INTERNAL_SERVER_ERROR, "Failed. The log says why.")

    def _send(self, response: HttpResponse) -> None:
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        configured = self._security.headers if self._security else {}
        for name, value in {**response.headers, **configured}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)

    def version_string(self) -> str:
        return "corewatch"

    def log_message(self, format: str, *args: object) -> None:
        log.debug("%s: %r", self._connection.host, format % args)
