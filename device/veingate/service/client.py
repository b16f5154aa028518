"""Asks a running door for its state, follows it, and passes on requests."""

import socket
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import msgspec

from veingate.errors import VeingateError
from veingate.service import protocol
from veingate.service.protocol import Answer, Command, Request, State, Update
from veingate.service.reasons import explain

# The door repeats its state to subscribers every second, so this much silence is a hang.
TIMEOUT_SECONDS = 3.0

_DECODER: msgspec.json.Decoder[Update | Answer] = msgspec.json.Decoder(Update | Answer)


class DoorUnavailable(VeingateError):
    """No door is running at this site, or it has stopped answering."""


class DoorRefused(VeingateError):
    def __init__(self, reason: str) -> None:
        super().__init__(explain(reason))
        self.reason = reason


class DoorClient:
    """Each call makes its own connection, so one client serves any number of threads."""

    def __init__(self, site_folder: Path) -> None:
        self._folder = site_folder

    def state(self) -> State:
        state = self._ask(protocol.GetState())
        assert isinstance(state, State)
        return state

    def follow(self, *, views: bool = False) -> Generator[Update, None, None]:
        """The state at once and at least every second, each event, and views if asked for."""
        with closing(self._exchange(protocol.Subscribe(views))) as replies:
            yield from (reply for reply in replies if not isinstance(reply, Answer))

    def type_code(self, code: str) -> None:
        """As if typed at the keypad, under the same attempt limit. The outcome is an event."""
        self._command(protocol.TypeCode(code))

    def start_enrolment(self) -> None:
        """As the enrol button does, once an administrator has authorised an enrolment."""
        self._command(protocol.StartEnrolment())

    def cancel_enrolment(self) -> None:
        self._command(protocol.CancelEnrolment())

    def unlock(self, by: str) -> None:
        """One ordinary pulse, logged under `by`. The caller has authenticated them."""
        self._command(protocol.Unlock(by, time.monotonic()))

    def _command(self, command: Command) -> None:
        answer = self._ask(command)
        if isinstance(answer, Answer) and answer.refusal:
            raise DoorRefused(answer.refusal)

    def _ask(self, request: Request) -> Update | Answer:
        with closing(self._exchange(request)) as replies:
            return next(replies)

    def _exchange(self, request: Request) -> Generator[Update | Answer, None, None]:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(TIMEOUT_SECONDS)
                with protocol.socket_address(self._folder) as address:
                    connection.connect(address)
                connection.sendall(msgspec.json.encode(request) + b"\n")
                with connection.makefile("rb") as lines:
                    yield from (_DECODER.decode(line) for line in lines if line.endswith(b"\n"))
            raise ConnectionResetError
        except OSError as error:
            raise DoorUnavailable(
                f"No door is answering at {self._folder}. Start it with `veingate run`, or see "
                "`systemctl status veingate`."
            ) from error
