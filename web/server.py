"""Serving the page on loopback."""

import os
import socket
from pathlib import Path

import uvicorn

from ..memory.locations.project import Location
from ..settings.errors import InputError
from .app import application
from .guard import Guard
from .visit import Site

LOOPBACK = "127.0.0.1"


class Server:
    """It listens from the start, so its link can be opened before `run`."""

    def __init__(self, folder: Path, named: Location | None, port: int = 0) -> None:
        """`named` takes the place of the memory of the project at `folder`. Port 0 is any free one."""
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError("page.no_port", port=port, cause=os.strerror(error.errno or 0)) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        self._origin = f"http://{LOOPBACK}:{port}"
        self._guard = Guard(application(Site(folder, named)), port)
        self.link = f"{self._origin}/{self._guard.token}/"
        config = uvicorn.Config(
            self._guard,
            log_config=None,
            access_log=False,  # it would hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def link_for_once(self) -> str:
        """For a browser's command line, which the machine's other users can read."""
        return f"{self._origin}/{self._guard.ticket()}/"

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
