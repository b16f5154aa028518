"""The connection: TLS, credentials, the last will, reconnecting, and bounded queues."""

import socket
import ssl
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from veingate.errors import VeingateError
from veingate.mqtt.topics import Topics
from veingate.site.mqtt_settings import MqttSettings

KEEPALIVE_SECONDS = 15
LONGEST_RECONNECT_SECONDS = 4
CLOSE_SECONDS = 1
EVENTS_KEPT = 1000
LARGEST_PACKET = 64_000_000  # The broker discards anything larger before it reaches our memory.
_MESSAGES_WAITING = 4  # With this many unread, the socket is left to fill.


class Message(NamedTuple):
    topic: str
    payload: bytes
    retained: bool


class Connected:
    """The broker may have forgotten everything."""


class Broker:
    def __init__(
        self, settings: MqttSettings, folder: Path, topics: Topics, subscriptions: Sequence[str]
    ) -> None:
        self.problem: str | None = None
        self._settings, self._topics, self._subscriptions = settings, topics, subscriptions
        self._inbox: Queue[Message | Connected] = Queue(_MESSAGES_WAITING)
        client = Client(CallbackAPIVersion.VERSION2, f"veingate-{topics.site}", protocol=MQTTv5)
        if settings.tls:
            client.tls_set_context(_tls_context(settings, folder))
        client.username_pw_set(settings.username, settings.password)
        client.will_set(topics.availability, "offline", qos=1, retain=True)
        client.max_queued_messages_set(EVENTS_KEPT)
        client.reconnect_delay_set(1, LONGEST_RECONNECT_SECONDS)
        client.on_socket_open = _send_at_once
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_connect_fail, client.on_disconnect = self._on_failure, self._on_disconnect
        limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        limits.MaximumPacketSize = LARGEST_PACKET
        host, port = settings.address
        client.connect_async(host, port, KEEPALIVE_SECONDS, clean_start=True, properties=limits)
        self._client = client
        self._refused = False
        client.loop_start()

    def receive(self, seconds: float) -> Message | Connected | None:
        try:
            return self._inbox.get(timeout=seconds)
        except Empty:
            return None

    def send(self, topic: str, payload: str | bytes, *, retain: bool = False) -> None:
        """Lost while the broker is away, so send it again on `Connected`."""
        if self._client.is_connected():
            self._client.publish(topic, payload, retain=retain)

    def deliver(self, topic: str, payload: str) -> None:
        """Waits in a bounded queue while the broker is away."""
        self._client.publish(topic, payload, qos=1)

    def close(self) -> None:
        """Give queued events a moment to leave. If they cannot, the will speaks for us."""
        last = self._client.publish(self._topics.availability, "offline", qos=1, retain=True)
        with suppress(RuntimeError, ValueError):  # No connection, or a full queue.
            last.wait_for_publish(CLOSE_SECONDS)
            if last.is_published():
                self._client.disconnect()

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        self._refused = reason.is_failure
        if self._refused:
            self._fail(reason, "Check `username` and `password`")
            return
        self.problem = None
        # Otherwise a retained command would look like a plain one when it is first published.
        options = SubscribeOptions(retainAsPublished=True)
        client.subscribe([(topic, options) for topic in self._subscriptions])
        self._inbox.put(Connected())

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        self._inbox.put(Message(message.topic, bytes(message.payload), message.retain))

    def _on_failure(self, *_: Any) -> None:
        self._fail(sys.exc_info()[1], "Check `host`, `port`, `tls` and `ca_file`")

    def _on_disconnect(self, *_: Any) -> None:
        if not self._refused:
            self._fail("the connection ended", "Check the broker, `port` and `tls`")

    def _fail(self, cause: object, remedy: str) -> None:
        host, port = self._settings.address
        self.problem = f"No link to the broker at {host}:{port} ({cause}). {remedy} under [mqtt]."


def _tls_context(settings: MqttSettings, folder: Path) -> ssl.SSLContext:
    authority, certificate, key = (
        folder / name if name else None
        for name in (settings.ca_file, settings.cert_file, settings.key_file)
    )
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            context.load_cert_chain(certificate, key, password="")  # Never prompt.
    except OSError as error:
        raise VeingateError(
            f"Cannot load the certificates ({error}). Check `ca_file`, `cert_file` and `key_file` "
            "under [mqtt]: they are PEM files, without a passphrase, that this account can read."
        ) from error
    return context


def _send_at_once(_: Client, __: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
