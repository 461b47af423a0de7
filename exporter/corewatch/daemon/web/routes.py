"""What each path serves."""

import re
import threading
from collections.abc import Callable
from http import HTTPStatus

from isal import isal_zlib
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder, gzip_accepted

from corewatch.daemon.metrics.exposition import text_parts
from corewatch.daemon.web import exporter_pages
from corewatch.daemon.web.messages import HttpRequest, HttpResponse, plain
from corewatch.daemon.web.own_metrics import OwnMetrics
from corewatch.model.errors import SweepUnavailable, UserError
from corewatch.model.snapshot import Snapshot

# Fewer than the connections, so that health checks get through while scrapes pile up.
MAX_SCRAPES = 100
# Scrapes of one sweep share its text while the age printed in it is at most this far off.
_AGE_TOLERANCE_SECONDS = 1.0
_MAX_RENDERINGS = 4
_GZIP_FORMAT = 31
_PATH = re.compile(r"(/[\w.~-]+)+/?", re.ASCII)


class Routes:
    """`snapshot` sweeps, or shares a sweep. `latest` never does, and is None until ready."""

    def __init__(
        self,
        telemetry_path: str,
        snapshot: Callable[[], Snapshot],
        latest: Callable[[], Snapshot | None],
        notice: Callable[[], str] = str,  # for the landing page
    ) -> None:
        if not _PATH.fullmatch(telemetry_path) or telemetry_path.split("/")[1] in ("-", "runbooks"):
            raise UserError(
                "--web.telemetry-path: expected a path such as /metrics, outside /-/ and "
                f"/runbooks/, not {telemetry_path!r}"
            )
        self._telemetry_path = telemetry_path
        self._snapshot = snapshot
        self._latest = latest
        self._notice = notice
        self._scrapes = threading.Semaphore(MAX_SCRAPES)
        self._own = OwnMetrics()
        self._renderings = _Renderings(self._own.registry)

    def respond(self, request: HttpRequest) -> HttpResponse:
        if request.path == self._telemetry_path:
            return self._counted(request)
        if request.path == "/-/healthy":
            return plain(HTTPStatus.OK, "Healthy.")
        if request.path == "/-/ready":
            if self._latest() is None:
                return plain(HTTPStatus.SERVICE_UNAVAILABLE, "No sweep has finished yet.")
            return plain(HTTPStatus.OK, "Ready.")
        if request.path == "/":
            return exporter_pages.landing(self._latest(), self._telemetry_path, self._notice())
        folder, _, alert = request.path.rpartition("/")
        if folder == "/runbooks" and (page := exporter_pages.runbook(alert)):
            return page
        return plain(HTTPStatus.NOT_FOUND, "Not found. The page at / lists what is served.")

    def _counted(self, request: HttpRequest) -> HttpResponse:
        status = HTTPStatus.INTERNAL_SERVER_ERROR
        try:
            with self._own.in_flight.track_inprogress():
                response = self._metrics(request)
            status = response.status
            return response
        finally:
            self._own.scrapes.labels(status.value).inc()

    def _metrics(self, request: HttpRequest) -> HttpResponse:
        if not self._scrapes.acquire(blocking=False):
            return plain(HTTPStatus.SERVICE_UNAVAILABLE, f"{MAX_SCRAPES} scrapes are under way.")
        try:
            return self._renderings.get(self._snapshot(), request)
        except SweepUnavailable as error:
            return plain(HTTPStatus.SERVICE_UNAVAILABLE, f"No figures to serve: {error}")
        finally:
            self._scrapes.release()


class _Renderings:
    """The latest snapshot as text, in the formats that were asked for."""

    def __init__(self, own: CollectorRegistry) -> None:
        self._own = own
        self._lock = threading.Lock()
        self._time: float | None = None
        self._age = 0.0
        self._responses: dict[tuple[str, bool], HttpResponse] = {}

    def get(self, snapshot: Snapshot, request: HttpRequest) -> HttpResponse:
        encode, content_type = choose_encoder(request.accept)
        compress = gzip_accepted(request.accept_encoding)
        with self._lock:
            if (
                snapshot.time != self._time
                or snapshot.age - self._age > _AGE_TOLERANCE_SECONDS
                or len(self._responses) > _MAX_RENDERINGS
            ):
                self._time, self._age, self._responses = snapshot.time, snapshot.age, {}
            if (content_type, compress) not in self._responses:
                parts = [encode(self._own).removesuffix(b"# EOF\n")]
                parts += text_parts(snapshot, "openmetrics" in content_type)
                headers = {"Vary": "Accept, Accept-Encoding"}
                if compress:
                    packer = isal_zlib.compressobj(level=1, wbits=_GZIP_FORMAT)
                    parts = [*map(packer.compress, parts), packer.flush()]
                    headers["Content-Encoding"] = "gzip"
                response = HttpResponse(HTTPStatus.OK, b"".join(parts), content_type, headers)
                self._responses[content_type, compress] = response
            return self._responses[content_type, compress]
