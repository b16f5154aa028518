"""Passes the door's events, state and availability on to the broker."""

import json
import threading
from contextlib import suppress

from veingate.mqtt.broker import Broker
from veingate.mqtt.discovery import announcements
from veingate.mqtt.topics import Topics
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.service.protocol import Event, State
from veingate.site.site import Site

RETRY_SECONDS = 0.1


class Reporter:
    """Listens on a thread of its own, so that a long transfer of people holds up no event."""

    def __init__(self, site: Site, broker: Broker, discovery_prefix: str) -> None:
        self._door, self._broker, self._topics = DoorClient(site.folder), broker, Topics(site.id)
        self._announcements = announcements(site, discovery_prefix)
        self._state: State | None = None
        self._sent: dict[str, str] = {}
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def announce(self) -> None:
        """Say everything again, for a broker or a Home Assistant that has restarted."""
        with self._turn:
            self._sent.clear()
            self._publish()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(RETRY_SECONDS)  # Time for a stopped door's last events.
        with self._turn:
            self._state = None

    def _listen(self) -> None:
        while True:
            with suppress(DoorUnavailable):
                for update in self._door.follow():
                    if isinstance(update, State):
                        self._show(update)
                    elif isinstance(update, Event):
                        self._broker.deliver(self._topics.event, _event(update))
            self._show(None)
            if self._closed.wait(RETRY_SECONDS):
                return

    def _show(self, state: State | None) -> None:
        with self._turn:
            self._state = None if self._closed.is_set() else state
            self._publish()

    def _publish(self) -> None:
        state, topics = self._state, self._topics
        retained = dict(self._announcements)
        if state:
            retained[topics.state] = _state(state)
        retained[topics.availability] = "online" if state else "offline"
        for topic, payload in retained.items():
            if self._sent.get(topic) != payload:
                self._broker.send(topic, payload, retain=True)
        self._sent = retained


def _event(event: Event) -> str:
    return json.dumps({"event_type": event.event, **json.loads(event.as_json())})


def _state(state: State) -> str:
    """It stays on the broker, where erasure cannot reach, so it names nobody."""
    return json.dumps(
        {
            "mode": state.mode,
            "locked": state.locked,
            "door_open": state.door_open,
            "alarm": any(trouble.kind == "alarm" for trouble in state.troubles),
            "healthy": state.mode != "out_of_order" and not state.troubles,
            "troubles": [trouble.reason for trouble in state.troubles],
        }
    )
