"""Lets a machine's processes score on one copy of a network for each GPU.

Tokenizing needs every core, but a copy for each core would fill the GPU's memory. So the first process that wants a
network starts a server for it, and all send it their tokens, over a socket in a folder that only this user can open.
"""

import hashlib
import os
import socket
import stat
import subprocess
import sys
from multiprocessing.connection import Client, Connection
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from kalbur.errors import KalburError
from kalbur.models.neural.tokens import Rows

SERVER = "kalbur.models.neural.server"
MAX_FOLDER_BYTES = 85


class Order(NamedTuple):
    """What a server is to load. It is each connection's first message, and is answered with the device's name."""

    kind: type
    settings: Any
    labels: list[str]
    folder: Path
    gpu: int

    @property
    def address(self) -> Path:
        key = repr([str(self.folder), self.gpu, os.environ.get("CUDA_VISIBLE_DEVICES")])
        return _private_folder() / hashlib.sha256(key.encode()).hexdigest()[:16]


class Request(NamedTuple):
    """Rows to score. It is answered with their logits."""

    rows: Rows
    fp32: bool


class SharedScorer:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.connection: Connection | None = None
        self.device = self._open()

    def __call__(self, rows: Rows, fp32: bool = False) -> np.ndarray:
        if self.connection is None or self.connection.poll():  # readable while idle: the server has gone
            self._open()
        return np.asarray(self._ask(Request(rows, fp32)))

    def _open(self) -> str:
        address = self.order.address
        with turn_at(address):
            try:
                self.connection = Client(str(address))
            except (FileNotFoundError, ConnectionRefusedError):
                self.server = _start_server(address)
                self.connection = Client(str(address))
        return str(self._ask(self.order))

    def _ask(self, message: Order | Request) -> object:
        """After any failure the connection is dropped, so that no later question can get this one's answer."""
        connection, self.connection = self.connection, None
        assert connection
        try:
            connection.send(message)
            answer = connection.recv()
        except (EOFError, OSError) as error:
            raise KalburError(f"The process that scores on GPU {self.order.gpu} has died. Run again.") from error
        if isinstance(answer, KalburError):
            connection.close()
            raise answer
        self.connection = connection
        return answer


def turn_at(address: Path) -> FileLock:
    """Held in order to connect, and by a server that is about to stop."""
    return FileLock(address.with_name("lock"))


def _start_server(address: Path) -> subprocess.Popen[bytes]:
    """The socket listens before the server runs, so clients queue up while it starts."""
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen(socket.SOMAXCONN)
        return subprocess.Popen(
            [sys.executable, "-m", SERVER, str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # Spark adds shipped code to sys.path
        )


def _private_folder() -> Path:
    folder = Path(gettempdir()) / f"kalbur-gpu-{os.getuid()}"
    if len(os.fsencode(folder)) > MAX_FOLDER_BYTES:
        raise KalburError(f"{folder} is too long for a socket. Set TMPDIR to a shorter path.")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise KalburError(f"{folder} must be a folder that only you can open. Remove it, or set TMPDIR to another.")
    return folder
