"""The link's loop: it takes each message to the part of the site that it is for."""

import logging
import threading
import time
from contextlib import ExitStack, closing, suppress

from veingate.errors import VeingateError
from veingate.mqtt.broker import Broker, Connected, Message
from veingate.mqtt.drop_log import DropLog
from veingate.mqtt.reporter import Reporter
from veingate.mqtt.topics import EVERY_SITE, Topics, site_of
from veingate.service.clerk import Clerk
from veingate.service.client import DoorClient, DoorRefused, DoorUnavailable
from veingate.site import remote_unlock
from veingate.site.dropped import Dropped
from veingate.site.mqtt_settings import MqttSettings
from veingate.site.sharing.concerns import note_broker_problem
from veingate.site.sharing.follower import Follower
from veingate.site.sharing.letters import Ask, Letter, Notice, Reply
from veingate.site.sharing.manager import Manager
from veingate.site.site import Site
from veingate.store.files import StoreError, locked

STEP_SECONDS = 0.1  # How soon a change to the store is noticed.
STORE_RETRY_SECONDS = 1
HANDOVER_SECONDS = 5

_log = logging.getLogger(__name__)


def serve(site: Site, settings: MqttSettings, stop: threading.Event) -> None:
    with ExitStack() as held:
        try:
            held.enter_context(locked(site.folder / "mqtt.lock", HANDOVER_SECONDS))
        except StoreError as error:
            raise VeingateError(
                f"The MQTT link of {site.folder} is already running, beside the door or as "
                "veingate-mqtt.service. One is enough."
            ) from error
        try:
            link = held.enter_context(closing(Link(site, settings)))
        except VeingateError as error:
            note_broker_problem(site, str(error))
            raise
        trouble = None
        while not stop.is_set():
            try:
                link.step()
            except StoreError as error:  # Events still flow. The door reports the store itself.
                if trouble != error.reason:
                    _log.warning("%s", error)
                trouble = error.reason
                stop.wait(STORE_RETRY_SECONDS)


class Link:
    def __init__(self, site: Site, settings: MqttSettings) -> None:
        self._site, self._topics = site, Topics(site.id)
        self._home_assistant = f"{settings.discovery_prefix}/status"
        subscriptions = [
            self._home_assistant,
            self._topics.unlock,  # Even while remote unlock is off, so that attempts are logged.
            self._topics.letters(Notice),
            self._topics.letters(Reply),
            EVERY_SITE.letters(Ask),
        ]
        self._broker = Broker(settings, site.folder, self._topics, subscriptions)
        self._reporter = Reporter(site, self._broker, settings.discovery_prefix)
        self._clerk = Clerk(background=True)
        self._manager = Manager(site, self._post)
        self._follower = Follower(site, self._post, self._clerk.submit)
        self._drops = DropLog(site)
        self._problem: str | None = ""  # So that the first step clears the last run's.

    def step(self) -> None:
        match self._broker.receive(STEP_SECONDS):
            case Connected():
                self._reporter.announce()
                self._manager.reconnected()
                self._follower.reconnected()
            case Message() as message:
                try:
                    self._hear(message)
                except Dropped as dropped:
                    self._drops.add(message.topic.rpartition("/")[2], dropped.reason)
        now = time.monotonic()
        self._manager.step()
        self._follower.step(now)
        self._clerk.step(now)
        self._drops.step(now)
        self._note_problem()

    def close(self) -> None:
        self._reporter.close()
        self._broker.close()
        self._clerk.close()

    def _hear(self, message: Message) -> None:
        topic, payload, retained = message
        if retained and not payload:
            return  # Somebody is clearing the topic.
        if topic == self._home_assistant:
            if payload == b"online":
                self._reporter.announce()
        elif topic == self._topics.unlock:
            self._unlock(remote_unlock.accept(self._site, payload, retained=retained))
        elif topic == self._topics.letters(Notice):
            self._follower.hear_notice(payload, time.monotonic())
        elif topic == self._topics.letters(Reply):
            self._follower.hear_reply(payload, time.monotonic())
        elif topic.endswith(Ask.kind) and topic == Topics(site_of(topic)).letters(Ask):
            self._manager.hear(site_of(topic), payload)

    def _unlock(self, by: str) -> None:
        try:
            with suppress(DoorRefused):  # The door logs its own refusals.
                DoorClient(self._site.folder).unlock(by)
        except DoorUnavailable as error:
            raise Dropped("door_stopped") from error

    def _post(self, door: str, kind: type[Letter], sealed: bytes) -> None:
        # The broker keeps the last notice, so a door learns of bans even if the manager is off.
        self._broker.send(Topics(door).letters(kind), sealed, retain=kind is Notice)

    def _note_problem(self) -> None:
        if (problem := self._broker.problem) != self._problem:
            if problem:
                _log.warning("%s", problem)
            self._problem = problem
            note_broker_problem(self._site, problem)
