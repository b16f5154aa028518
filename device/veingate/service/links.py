"""Carries messages between two parts of the door. Neither end ever waits for the other."""

import socket
from collections import deque
from contextlib import suppress
from typing import Protocol

import msgspec

from veingate.service.messages import Message

LARGEST_MESSAGE = 1 << 16
BACKLOG = 1000


class Link(Protocol):
    def send(self, message: Message) -> None: ...

    def receive(self) -> list[Message]:
        """Everything that has arrived, oldest first."""


class SocketLink:
    """One end of a datagram pair. The supervisor holds both ends, so a part can restart."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(False)
        self._decoder: msgspec.msgpack.Decoder[Message] = msgspec.msgpack.Decoder(Message)
        self._unsent: deque[bytes] = deque(maxlen=BACKLOG)

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: Message) -> None:
        self._unsent.append(msgspec.msgpack.encode(message))
        with suppress(BlockingIOError):
            while self._unsent:
                self._socket.send(self._unsent[0])
                self._unsent.popleft()

    def receive(self) -> list[Message]:
        messages = []
        with suppress(BlockingIOError):
            while True:
                messages.append(self._decoder.decode(self._socket.recv(LARGEST_MESSAGE)))
        return messages


class MemoryLink:
    """One end of a link inside one process."""

    def __init__(self, inbox: list[Message], outbox: list[Message]) -> None:
        self._inbox, self._outbox = inbox, outbox

    @classmethod
    def pair(cls) -> "tuple[MemoryLink, MemoryLink]":
        there: list[Message] = []
        back: list[Message] = []
        return cls(back, there), cls(there, back)

    def send(self, message: Message) -> None:
        self._outbox.append(message)

    def receive(self) -> list[Message]:
        messages = self._inbox.copy()
        self._inbox.clear()
        return messages
