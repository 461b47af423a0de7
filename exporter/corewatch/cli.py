"""The only wiring. Each command imports what only it needs, which keeps the daemon small."""

import functools
import logging
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Sequence

from corewatch import __version__
from corewatch.flags import parse_arguments
from corewatch.logs import start_logging
from corewatch.model.config import Config
from corewatch.model.errors import UserError
from corewatch.model.snapshot import COLLECTORS
from corewatch.sharing import SharedSweeps
from corewatch.sources.descriptors import raise_descriptor_limit
from corewatch.sources.host import HostPaths
from corewatch.sweep import Sweeper

log = logging.getLogger(__name__)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = parse_arguments(arguments)
        return _COMMANDS[options.command or "serve"](options)
    except UserError as error:
        print(f"corewatch: {error}", file=sys.stderr)
        return 2


def _serve(options: Namespace) -> int:
    from corewatch.web.routes import Routes
    from corewatch.web.server import Server

    # Any thread may take a signal; the pipe is what wakes this one.
    received, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    start_logging(options.log_level, options.log_format)
    raise_descriptor_limit()
    security = None
    if options.web_config_file:
        from corewatch.config.web import load_web_config
        from corewatch.web.security import Security

        security = Security(functools.partial(load_web_config, options.web_config_file))
    sweeper = _sweeper(options)
    sweeps = SharedSweeps(sweeper.sweep)
    routes = Routes(options.telemetry_path, sweeps.snapshot, sweeps.latest)
    server = Server(options.listen_address, routes, security)
    host = options.listen_address.rpartition(":")[0]
    log.info("corewatch %s is listening on %s:%d", __version__, host, server.port)
    sweeps.start()
    threading.Thread(target=server.serve_forever, name="accept", daemon=True).start()
    while os.read(received, 1)[0] == signal.SIGHUP:
        _reload(sweeper, options.config_file)
    sweeper.close()
    return 0


def _reload(sweeper: Sweeper, path: str | None) -> None:
    try:
        sweeper.config = _config(path)
    except UserError as error:
        log.error("the old config stays in force: %s", error)
    else:
        log.info("reloaded %s", path or "nothing: there is no --config.file")


def _print_rules(options: Namespace) -> int:
    from corewatch.checks.rules import render_rules

    print(render_rules(options.window, options.hold, _config(options.config_file).alerts), end="")
    return 0


def _check_config(options: Namespace) -> int:
    config = _config(options.file)
    print(
        f"{options.file} is valid: {len(config.groups)} group rules, {len(config.ignore)} to ignore"
    )
    return 0


def _config(path: str | None) -> Config:
    if path is None:
        return Config()
    from corewatch.config.load import load_config

    return load_config(path)


def _sweeper(options: Namespace) -> Sweeper:
    paths = HostPaths(options.procfs, options.sysfs, options.logs)
    paths.check()
    collectors = [name for name in COLLECTORS if getattr(options, f"collect_{name}")]
    return Sweeper(paths, collectors, _config(options.config_file))


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "serve": _serve,
    "rules": _print_rules,
    "check-config": _check_config,
}
