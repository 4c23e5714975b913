"""Takes the port, and starts one worker or a supervisor of several."""

import gc
import logging
import os
import signal
import socket
import sys

from service.errors import StartupError
from service.logs import configure_logging
from service.server.settings import Settings

logger = logging.getLogger("waypost")


def serve(settings: Settings) -> None:
    """Serves until a signal stops it. Raises `StartupError` or `GazetteerError` before it takes any request."""
    configure_logging(for_server=True)
    # The first process of a container ignores a signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # Importing numpy would start a thread for each of the host's cores, and the server multiplies no large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly all that start-up makes lasts for ever. A worker turns collection back on.
    gc.disable()
    with _bound_socket(settings.host, settings.port) as listener:
        if settings.workers == 1:
            from service.server.worker import Worker

            worker = Worker(settings)
            worker.serve_on(listener, on_ready=lambda: announce(listener, settings))
        else:
            from service.server.supervisor import Supervisor

            Supervisor(settings, listener).run(on_ready=lambda: announce(listener, settings))


def announce(listener: socket.socket, settings: Settings) -> None:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}{settings.api.path_prefix}"
    logger.info("Waypost is running on %s with %d worker%s.", address, settings.workers, "s" * (settings.workers > 1))


def _bound_socket(host: str, port: int) -> socket.socket:
    """Fails now rather than after the slow loading. It refuses connections until a worker can serve them."""
    if not host:
        # To a socket that means every interface, and it is more likely an unset shell variable than a choice.
        raise StartupError("--host is empty. To listen on every interface, give 0.0.0.0.")
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    if os.name == "posix":
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, TypeError) as error:  # a host name that cannot be encoded is a TypeError
        listener.close()
        reason = getattr(error, "strerror", None) or error
        raise StartupError(f"Cannot listen on {host!r}, port {port}: {reason}. Change --host or --port.") from error
    return listener
