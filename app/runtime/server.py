"""Run the service under uvicorn, in one process or several, and drain it when it is told to stop."""

import asyncio
import logging.config
import multiprocessing
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any

import uvicorn

from .access import is_loopback
from .connection import Connection
from .logs import LOGGING

_LAST_CALL_S = 1  # for a request that is already on its way down an open connection
_DRAIN_S = 30
_KEEP_ALIVE_S = 75  # longer than a load balancer's usual 60, so that it never sends into a closing connection
_TICK_S, _HUNG_S = 0.1, 60
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]

_logger = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, is_wanted: Callable[[], bool]) -> None:
        super().__init__(config)
        self._is_wanted = is_wanted

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or not self._is_wanted()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Close the port first, and take what the kernel had queued: those callers have sent their requests."""
        queued = []
        for listener, server in zip(sockets or [], self.servers, strict=True):
            with suppress(OSError):  # the queue is empty
                listener.setblocking(False)
                for _ in range(self.config.backlog):
                    queued.append(listener.accept()[0])
            server.close()
            listener.close()
        protocol: Any = self.config.http_protocol_class
        for connection in queued:
            await asyncio.get_running_loop().connect_accepted_socket(
                partial(protocol, self.config, self.server_state, self.lifespan.state), connection
            )
        await super().shutdown()


class _Worker:
    """A pipe carries its heartbeat. It stops when that closes, as it does on Windows too, or if the parent dies."""

    def __init__(self, config: Callable[[], uvicorn.Config], listener: socket.socket) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, its_end = spawn.Pipe()
        self.process = spawn.Process(target=_work, args=(config, listener, its_end))
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: Ctrl+C must not break into its imports
        self.process.start()
        signal.signal(signal.SIGINT, handler)
        its_end.close()
        self.has_served, self._silent_ticks = False, 0

    def is_alive(self) -> bool:
        """Called once a tick."""
        self._silent_ticks += 1
        with suppress(EOFError, OSError):
            while self.pipe.poll():
                self.pipe.recv_bytes()
                self.has_served, self._silent_ticks = True, 0
        if self._silent_ticks > _HUNG_S / _TICK_S:
            self.process.kill()
        return self.process.is_alive()


def run(host: str, port: int, workers: int, stall_timeout_s: float) -> None:
    config = partial(
        uvicorn.Config,
        "mixstrength.app.main:app",
        host=host,
        port=port,
        workers=workers,
        http=Connection,
        ws="none",
        log_config=LOGGING,
        log_level="info",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_lame_duck=_LAST_CALL_S,
        timeout_graceful_shutdown=_DRAIN_S,
    )
    stops = _noted_stops()
    logging.config.dictConfig(LOGGING)
    listener = _listener(host, port, stall_timeout_s)
    if workers == 1:
        _Server(config(), lambda: not stops).run([listener])
    else:
        _supervise(partial(_Worker, config, listener), workers, listener, stops)


def is_private(host: str) -> bool:
    """Whether only this machine could reach a server that listens on `host`."""
    return bool(host) and all(is_loopback(str(address[0])) for *_, address in socket.getaddrinfo(host, None))


def _listener(host: str, port: int, stall_timeout_s: float) -> socket.socket:
    """uvicorn's own would set SO_REUSEADDR on Windows too, where that lets a second server take a busy port."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux then also frees the connection of a caller who never reads
        with suppress(OSError):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(1000 * stall_timeout_s))
    try:
        listener.bind((host, port))
    except OSError as error:
        raise OSError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    name = f"[{host}]" if ":" in host else host
    _logger.info("Uvicorn running on http://%s:%d (Press CTRL+C to quit)", name, listener.getsockname()[1])
    return listener


def _noted_stops() -> list[int]:
    """The list that signals to stop are added to from now on."""
    stops: list[int] = []
    for stop in _STOPS:
        if stop.name != "SIGHUP" or signal.getsignal(stop) is not signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(stop, lambda number, _: stops.append(number))
    return stops


def _supervise(start: Callable[[], _Worker], count: int, listener: socket.socket, stops: list[int]) -> None:
    workers: list[_Worker] = []
    try:
        workers.extend(start() for _ in range(count))
        while not stops:
            wait([worker.process.sentinel for worker in workers], _TICK_S)
            for place, worker in enumerate(workers):
                if worker.is_alive() or stops:
                    continue
                if not worker.has_served and (worker.process.exitcode or 0) > 0:
                    sys.exit("A worker could not start, and another would fail in the same way.")
                _logger.warning("Worker %s ended with %s, and is replaced", worker.process.pid, worker.process.exitcode)
                workers[place] = start()
    finally:
        listener.close()  # left open, it would go on queueing connections that no worker will take
        for worker in workers:
            worker.pipe.close()
        for worker in workers:
            worker.process.join(2 * _DRAIN_S)
            worker.process.kill()


def _work(config: Callable[[], uvicorn.Config], listener: socket.socket, pipe: Any) -> None:
    stops = _noted_stops()

    def is_wanted() -> bool:
        try:
            pipe.send_bytes(b".")
        except OSError:
            return False
        return not stops

    _Server(config(), is_wanted).run([listener])
