"""The process that holds a network on a GPU for the clients in `sharing`. It stops when the last has left."""

import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from select import select
from threading import Event, Lock, Thread
from typing import Any

from kalbur.errors import KalburError, describe
from kalbur.models.neural.sharing import Order, Request, turn_at

POLL_SECONDS = 0.2


class Server:
    """One thread for each client, so that one's rows are received and launched while the GPU works on another's."""

    def __init__(self, listener: socket.socket) -> None:
        self.listener, self.address = listener, Path(listener.getsockname())
        self.model: Any = None
        self.loading, self.failed = Lock(), Event()

    def run(self) -> None:
        clients: list[Thread] = []
        while True:
            if self._has_caller(POLL_SECONDS):
                clients.append(Thread(target=self._serve, args=[Connection(self.listener.accept()[0].detach())]))
                clients[-1].start()
            clients = [client for client in clients if client.is_alive()]
            if (not clients or self.failed.is_set()) and self._close():
                return

    def _has_caller(self, seconds: float) -> bool:
        return bool(select([self.listener], [], [], seconds)[0])

    def _close(self) -> bool:
        with turn_at(self.address):
            if self._has_caller(0):
                return False
            self.address.unlink(missing_ok=True)
        return True

    def _serve(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            while self.model is None or not self.failed.is_set():
                if connection.poll(POLL_SECONDS):
                    connection.send(self._answer(connection.recv()))

    def _answer(self, message: Order | Request) -> object:
        try:
            if isinstance(message, Order):
                return self._load(message)
            scorer = self.model.fp32_scorer if message.fp32 else self.model.scorer
            return scorer(message.rows)
        except Exception as error:
            self.failed.set()  # a CUDA error spoils the whole process, so a retry must get a new one
            return KalburError(describe(error))

    def _load(self, order: Order) -> str:
        with self.loading:
            self.model = self.model or order.kind(order.settings, order.labels).load(order.folder, order.gpu)
        return str(self.model.device)


def main() -> None:
    Server(socket.socket(fileno=int(sys.argv[1]))).run()


if __name__ == "__main__":
    main()
