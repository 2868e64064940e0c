"""PostgreSQL's protocol, message by message."""

import base64
import os
import socket
import struct
from collections.abc import Sequence
from typing import Any

import psycopg

from harness.processes import LOOPBACK

Message = tuple[str, bytes]
PROTOCOL_3 = 3 << 16
CANCEL_REQUEST, TLS_REQUEST, GSS_REQUEST = 80877102, 80877103, 80877104


def message(kind: str, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return kind.encode() + struct.pack("!i", len(body) + 4) + body


def string(text: str | bytes) -> bytes:
    return (text.encode() if isinstance(text, str) else text) + b"\0"


def counted(code: str, values: Sequence[int]) -> bytes:
    return struct.pack(f"!H{len(values)}{code}", len(values), *values)


def query(sql: str | bytes) -> bytes:
    return message("Q", string(sql))


def parse(sql: str, name: str = "", types: Sequence[int] = ()) -> bytes:
    return message("P", string(name), string(sql), counted("I", types))


def bind(*values: bytes | None, statement: str = "", portal: str = "", formats: Sequence[int] = (),
         results: Sequence[int] = ()) -> bytes:
    cells = [struct.pack("!i", -1) if value is None else struct.pack("!i", len(value)) + value for value in values]
    return message("B", string(portal), string(statement), counted("h", formats), struct.pack("!H", len(values)),
                   *cells, counted("h", results))


def describe(kind: str, name: str = "") -> bytes:
    return message("D", kind.encode(), string(name))


def execute(portal: str = "", rows: int = 0) -> bytes:
    return message("E", string(portal), struct.pack("!i", rows))


def close(kind: str, name: str = "") -> bytes:
    return message("C", kind.encode(), string(name))


def startup_packet(code: int, body: bytes = b"") -> bytes:
    return struct.pack("!ii", len(body) + 8, code) + body


def hello(user: str, version: int = PROTOCOL_3, extra: bytes = b"") -> bytes:
    return startup_packet(version, string("user") + string(user) + extra + b"\0")


def scram_opening() -> bytes:
    first = b"n,,n=,r=abc"
    return message("p", string("SCRAM-SHA-256"), struct.pack("!i", len(first)), first)


def wrong_scram_proof(nonce: bytes) -> bytes:
    return message("p", b"c=biws," + nonce + b",p=" + base64.b64encode(bytes(32)))


SYNC = message("S")


def report_fields(body: bytes) -> dict[str, str]:
    return {field[:1].decode(): field[1:].decode(errors="replace") for field in body.split(b"\0") if field}


def described_columns(body: bytes) -> list[tuple[Any, ...]]:
    """Of a table's oid, which differs between servers, only whether there is one."""
    columns, rest = [], body[2:]
    while rest:
        name, rest = rest.split(b"\0", 1)
        table, *others = struct.unpack("!IhIhih", rest[:18])
        columns.append((name, table != 0, *others))
        rest = rest[18:]
    return columns


def comparable(reply: Message) -> tuple[str, Any]:
    """A reply without what may rightly differ between servers, such as the wording of an error."""
    kind, body = reply
    if kind in "EN":
        fields = report_fields(body)
        return kind, (fields["V"], fields["C"])
    return kind, described_columns(body) if kind == "T" else body


class Wire:
    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.socket.settimeout(30)
        self._input = connected.makefile("rb")

    @classmethod
    def dial(cls, port: int, origin: str = LOOPBACK) -> "Wire":
        """Connects from `origin`, which is any address of the loopback network."""
        return cls(socket.create_connection((LOOPBACK, port), source_address=(origin, 0)))

    @classmethod
    def logged_in(cls, connection: psycopg.Connection[Any]) -> "Wire":
        """Takes over an unencrypted connection."""
        wire = cls(socket.socket(fileno=os.dup(connection.fileno())))
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), connection.fileno())
        connection.close()
        return wire

    def __enter__(self) -> "Wire":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def send(self, *messages: bytes) -> None:
        self.socket.sendall(b"".join(messages))

    def read_bytes(self, count: int) -> bytes:
        return self._input.read(count)

    def read(self) -> Message | None:
        """None once the server has closed the connection."""
        header = self.read_bytes(5)
        return (chr(header[0]), self.read_bytes(struct.unpack("!i", header[1:])[0] - 4)) if header else None

    def read_until_ready(self) -> list[Message]:
        replies = []
        while reply := self.read():
            replies.append(reply)
            if reply[0] == "Z":
                break
        return replies

    def transcript(self, messages: Sequence[bytes]) -> list[tuple[str, Any]]:
        """All replies to these messages, which must leave the session open."""
        self.send(*messages, message("X"))
        return [comparable(reply) for reply in iter(self.read, None)]
