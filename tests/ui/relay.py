"""A network between the browser and a test's server, which can be cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._port, self._open, self._lock = None, [], threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        _close(self._listener)

    def to(self, address):
        """Connects it to the server at `address`, and returns the address to open in its place."""
        self._port = urlsplit(address).port
        return address.replace(f":{self._port}", f":{self._listener.getsockname()[1]}")

    def cut(self):
        with self._lock:
            self._port = None
            while self._open:
                _close(self._open.pop())

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._lock:
                    far = socket.socket()
                    self._open += [near, far]
                    if self._port:
                        far.connect_ex(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_pump, args=ends, daemon=True).start()


def _pump(source, target):
    with suppress(OSError):
        while chunk := source.recv(2**16):
            target.sendall(chunk)
    _close(source)
    _close(target)


def _close(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
