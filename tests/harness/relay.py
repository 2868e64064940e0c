"""A TCP relay on loopback that stands between the gateway and a source, and can fail in the ways a source does."""

import contextlib
import socket
import threading
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from harness.processes import LOOPBACK


def round_trips_in_series(relays: "Iterable[Relay]") -> int:
    """The longest chain of round trips, over all connections, of which each began after the one before had ended."""
    count, free_at = 0, 0.0
    for sent, answered in sorted((trip for relay in relays for trip in relay.round_trips), key=lambda trip: trip[1]):
        if sent >= free_at:
            count, free_at = count + 1, answered
    return count


class Relay:
    def __init__(self, source_url: str, delay: float = 0) -> None:
        parts = urlsplit(source_url)
        self._target = (parts.hostname, parts.port)
        self._listener = socket.create_server((LOOPBACK, 0))
        self._sockets: list[socket.socket] = []
        self._flowing = threading.Event()
        self._flowing.set()
        self.url = source_url.replace(f":{parts.port}/", f":{self._listener.getsockname()[1]}/")
        self.down = False
        self.accepted = 0
        self.requests = 0  # writes of the gateway
        self.delay = delay  # seconds, added to each round trip
        self.round_trips: list[tuple[float, float]] = []  # when each was sent, and when its reply began
        self._unanswered: dict[socket.socket, float] = {}  # by the socket to the source
        self.cut_after_bytes: int | None = None  # of replies, once
        threading.Thread(target=self._accept, daemon=True).start()

    def freeze(self) -> None:
        self._flowing.clear()

    def thaw(self) -> None:
        self._flowing.set()

    def cut(self) -> None:
        while self._sockets:
            with contextlib.suppress(OSError, IndexError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def take_down(self) -> None:
        self.down = True
        self.cut()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.thaw()
        self.cut()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.down:
                    client.close()
                    continue
                self.accepted += 1
                server = socket.create_connection(self._target)
                self._sockets += [client, server]
                for reader, writer in (client, server), (server, client):
                    writer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=(reader, writer, reader is server), daemon=True).start()

    def _pump(self, reader: socket.socket, writer: socket.socket, is_reply: bool) -> None:
        with contextlib.suppress(OSError):
            while data := reader.recv(65536):
                self._flowing.wait()
                self.requests += not is_reply
                if is_reply and self.cut_after_bytes is not None:
                    self.cut_after_bytes -= len(data)
                    if self.cut_after_bytes < 0:
                        self.cut_after_bytes = None
                        break
                if not is_reply:
                    self._unanswered.setdefault(writer, time.monotonic())
                elif sent := self._unanswered.pop(reader, None):
                    time.sleep(self.delay)
                    self.round_trips.append((sent, time.monotonic()))
                writer.sendall(data)
        for end in reader, writer:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
