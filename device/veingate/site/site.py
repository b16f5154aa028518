"""A site: one door's folder, opened. The other modules here are what can be done to it."""

import shutil
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from veingate.access.clock_trust import DAY_S, Moment, judge
from veingate.errors import VeingateError
from veingate.site.clock import Clock, SystemClock
from veingate.site.settings import SETTINGS_FILE, Settings, load_settings
from veingate.store.files import private_folder
from veingate.store.people import Person
from veingate.store.store import DATABASE, KEY_FILE, Store


@dataclass
class Site:
    """Safe to share between threads. Nothing about people is cached."""

    folder: Path
    settings: Settings
    store: Store
    clock: Clock
    rehearsal: bool = False  # A copy, which must leave no mark outside its own folder.

    @classmethod
    def open(cls, folder: Path, clock: Clock | None = None) -> "Site":
        site = cls(folder, load_settings(folder), Store(folder), clock or SystemClock())
        if not (folder / DATABASE).exists():
            raise VeingateError(
                f"{folder} has no {DATABASE}. Bring it back with `veingate restore FILE`, "
                "or start afresh with `veingate init`."
            )
        site.store.open()
        return site

    def close(self) -> None:
        self.store.db.close()

    def rehearse_in(self, folder: Path, clock: Clock) -> "Site":
        """Open a throw-away copy in an empty folder."""
        private_folder(folder)
        self.store.db.copy_to(folder / DATABASE)
        for name in (SETTINGS_FILE, KEY_FILE):
            shutil.copy(self.folder / name, folder)
        return Site(folder, self.settings, Store(folder), clock, rehearsal=True)

    def write(self) -> AbstractContextManager[None]:
        """All that is changed inside this block is saved, or none of it."""
        return self.store.db.write()

    @property
    def id(self) -> str:
        return self.store.state.require("site", str)

    @property
    def modality(self) -> str:
        return self.store.state.require("modality", str)

    @property
    def model_kind(self) -> str:
        """The describer that new enrolments use."""
        return self.store.state.require("model", str)

    @property
    def code_first(self) -> bool:
        """Whether a hand is only ever checked against the owner of a code."""
        return self.modality == "thermal" or self.settings.door.entry == "code_then_hand"

    def person(self, name: str) -> Person:
        if (person := self.store.people.named(name)) is None:
            raise VeingateError(f"Nobody is called {name!r}. See `veingate people list`.")
        return person

    def now(self) -> Moment:
        reading, state = self.clock.now(), self.store.state
        confirmed = self.settings.trust_clock or self.clock.confirmed()
        if not confirmed and (started := state.get("clock_confirmed_for", float)):
            confirmed = abs(_computer_started(reading) - started) < 2
        return judge(reading, confirmed=confirmed, last_trusted=state.get("last_trusted", float))

    def confirm_clock(self, *, by: str) -> None:
        """Take an administrator's word for the time, until the clock jumps or the door restarts."""
        with self.write():
            reading = self.clock.now()
            if not judge(reading, confirmed=True, last_trusted=None).trusted:
                raise VeingateError(
                    f"The clock says {self.local(reading):%Y-%m-%d}, which cannot be right. "
                    "Set it with `timedatectl set-time`, then confirm it."
                )
            self.store.state.set("clock_confirmed_for", _computer_started(reading))
            self.store.state.set("last_trusted", reading)
            self.record("clock_confirmed", by=by)

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, self.settings.zone)

    def record(
        self, event: str, person: Person | None = None, *, by: str | None = None, **details: object
    ) -> None:
        """Add to the audit trail. Keep names out of `details`: erasure does not reach them."""
        with self.write():
            now = self.remember_time()
            if not now.trusted:
                details["untrusted_clock"] = round(self.clock.now())
            self.store.audit.append(now.at, event, person.id if person else None, by, details)
            entered = event == "granted" and person and self.store.people.get(person.id)
            if entered and now.at - (entered.last_entry_at or 0) > DAY_S:
                self.store.people.note_entry(entered, now.at)

    def remember_time(self) -> Moment:
        """Keep the present as the time to fall back on, if it can be trusted."""
        with self.write():
            now = self.now()
            if now.trusted:
                self.store.state.set("last_trusted", now.at)
        return now


def _computer_started(reading: float) -> float:
    return reading - time.monotonic()
