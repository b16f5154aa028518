"""Remote unlock: each request works once, and only while it is fresh."""

import threading
import time

from veingate.service.client import DoorClient, DoorRefused

FRESH_SECONDS = 10


class Unlocking:
    def __init__(self, door: DoorClient) -> None:
        self._door = door
        self._started_at = time.time()  # An earlier console may have obeyed older requests.
        self._obeyed: dict[str, float] = {}
        self._turn = threading.Lock()

    def unlock(self, request_id: str, sent_at: float, *, by: str) -> None:
        with self._turn:
            now = time.time()
            if abs(now - sent_at) > FRESH_SECONDS or sent_at < int(self._started_at):
                raise DoorRefused("request_late")
            self._obeyed = {id_: at for id_, at in self._obeyed.items() if now - at < 3600}
            if request_id in self._obeyed:
                raise DoorRefused("request_repeated")
            self._obeyed[request_id] = now
        self._door.unlock(by=by)
