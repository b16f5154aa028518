"""Door's view of Lock: each change that Lock reports becomes an event."""

from msgspec.structs import replace

from veingate.service.deciding.journal import Journal
from veingate.service.links import Link
from veingate.service.messages import SILENCE_SECONDS, LockStatus, Restarted


class LockWatch:
    def __init__(self, link: Link, journal: Journal, now: float) -> None:
        self.status = LockStatus(now)
        self._link, self._journal = link, journal
        self._silent = False

    @property
    def locked(self) -> bool | None:
        return None if self._silent else self.status.released_by is None

    def step(self, now: float) -> None:
        for message in self._link.receive():
            if isinstance(message, LockStatus):
                self._hear(message)
            elif isinstance(message, Restarted):
                self._journal.record("fault", reason=f"{message.part}_restarted")
                if message.part == "lock":  # The relay is off, and stays so until Lock is back.
                    self._hear(replace(self.status, at=float("-inf"), released_by=None))
        self._silent = now - self.status.at > SILENCE_SECONDS
        self._journal.report("lock_watch", {"lock_silent": ""} if self._silent else {})

    def _hear(self, status: LockStatus) -> None:
        before, self.status = self.status, status
        record = self._journal.record
        if status.exit_pressed and not before.exit_pressed:
            record("exit_pressed")
        if bool(status.door_open) != bool(before.door_open):
            record("door_opened" if status.door_open else "door_closed")
        self._journal.report("lock", dict.fromkeys(sorted(status.troubles), ""))
        if bool(status.released_by) != bool(before.released_by):
            record("unlocked" if status.released_by else "locked", reason=status.released_by)
