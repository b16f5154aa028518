"""The door's end of the site's socket. It never waits, so no client can delay the door."""

import selectors
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from veingate.service import protocol
from veingate.service.messages import View
from veingate.service.protocol import Answer, Command, Request, State, Update

MOST_CLIENTS = 64
LONGEST_REQUEST = 2048
MOST_UNSENT = 1 << 16
REQUEST_SECONDS = 3


@dataclass
class _Client:
    connection: socket.socket
    connected_at: float
    subscription: protocol.Subscribe | None = None
    received: bytes = b""
    unsent: bytearray = field(default_factory=bytearray)


class Server:
    """A connection carries one request. Only a subscription stays open after its answer."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / protocol.SOCKET_NAME
        self._path.unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        with protocol.socket_address(folder) as address:
            self._listener.bind(address)
        self._path.chmod(0o600)
        self._listener.setblocking(False)
        self._listener.listen(MOST_CLIENTS)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._clients: dict[socket.socket, _Client] = {}
        self._decoder: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)

    def fileno(self) -> int:
        return self._listener.fileno()

    @property
    def watched(self) -> bool:
        return any(c.subscription and c.subscription.views for c in self._clients.values())

    def step(
        self, state: Callable[[], State], obey: Callable[[Command], str | None], now: float
    ) -> None:
        for key, _ in self._selector.select(0):
            if (client := key.data or self._accept(now)) is None:
                continue
            request = self._read(client)
            if isinstance(request, protocol.Subscribe):
                client.subscription = request
                self._send(client, state())
            elif isinstance(request, protocol.GetState):
                self._send_last(client, state())
            elif request is not None:
                self._send_last(client, Answer(obey(request)))
        for client in list(self._clients.values()):
            if not client.subscription and now - client.connected_at > REQUEST_SECONDS:
                self._drop(client)
            elif client.unsent:
                self._flush(client)

    def publish(self, update: Update) -> None:
        for client in list(self._clients.values()):
            if client.subscription is None:
                continue
            # A slow client misses views, but never an event: it is cut off instead.
            if not isinstance(update, View) or (client.subscription.views and not client.unsent):
                self._send(client, update)

    def close(self) -> None:
        for client in list(self._clients.values()):
            self._drop(client)
        self._selector.close()
        self._listener.close()
        self._path.unlink(missing_ok=True)

    def _accept(self, now: float) -> _Client | None:
        try:
            connection, _ = self._listener.accept()
        except OSError:
            return None
        if len(self._clients) >= MOST_CLIENTS:
            connection.close()
            return None
        connection.setblocking(False)
        client = self._clients[connection] = _Client(connection, now)
        self._selector.register(connection, selectors.EVENT_READ, client)
        return client

    def _read(self, client: _Client) -> Request | None:
        try:
            received = client.connection.recv(LONGEST_REQUEST)
        except BlockingIOError:
            return None
        except OSError:
            received = b""
        client.received += received
        if not received or client.subscription or len(client.received) >= LONGEST_REQUEST:
            self._drop(client)
        elif client.received.endswith(b"\n"):
            try:
                return self._decoder.decode(client.received)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                self._send_last(client, Answer("bad_request"))
        return None

    def _send(self, client: _Client, reply: Update | Answer) -> None:
        client.unsent += msgspec.json.encode(reply) + b"\n"
        self._flush(client)

    def _send_last(self, client: _Client, reply: State | Answer) -> None:
        self._send(client, reply)
        self._drop(client)

    def _flush(self, client: _Client) -> None:
        try:
            del client.unsent[: client.connection.send(client.unsent)]
        except BlockingIOError:
            if len(client.unsent) > MOST_UNSENT:
                self._drop(client)
        except OSError:
            self._drop(client)

    def _drop(self, client: _Client) -> None:
        if self._clients.pop(client.connection, None):
            self._selector.unregister(client.connection)
            client.connection.close()
