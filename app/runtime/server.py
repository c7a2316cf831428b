"""Run the service under uvicorn, and drain it on SIGTERM."""

import asyncio
import signal
import socket
import sys
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import uvicorn
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from .logs import LOGGING

_LAST_CALL_S = 1  # for a request that is already on its way down an open connection
_DRAIN_S = 30
_KEEP_ALIVE_S = 75  # longer than a load balancer's usual 60, so that it never sends into a closing connection


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Close the port first, and take what the kernel had queued: those callers have sent their requests."""
        queued = []
        for listener, server in zip(sockets or [], self.servers, strict=True):
            listener.setblocking(False)
            with suppress(OSError):  # the queue is empty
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


class _Worker(Process):
    @cached_property
    def server(self) -> _Server:
        return _Server(self.config)


class _Supervisor(Multiprocess):
    def init_processes(self) -> None:
        for _ in range(self.processes_num):
            self.processes.append(_Worker(self.config, self.sockets))
            self.processes[-1].start()

    def terminate_all(self) -> None:
        # Left open, the parent's socket would go on queueing connections that no worker will take.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def run(host: str, port: int, workers: int) -> None:
    config = uvicorn.Config(
        "mixstrength.app.main:app",
        host=host,
        port=port,
        workers=workers,
        ws="none",
        log_config=LOGGING,
        log_level="info",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_lame_duck=_LAST_CALL_S,
        timeout_graceful_shutdown=_DRAIN_S,
        timeout_worker_healthcheck=_DRAIN_S,
    )
    sockets = [config.bind_socket()]
    if workers > 1:
        _Supervisor(config, sockets).run()
        return
    for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has drained
        signal.signal(stop, lambda *_: sys.exit(0))
    _Server(config).run(sockets)
