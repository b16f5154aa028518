"""A door's slow duties: checking the store and the settings file, upkeep, and the heartbeat."""

from functools import partial

from veingate.errors import VeingateError
from veingate.service.clerk import Clerk
from veingate.service.damage import damage_to_the_store
from veingate.site import status, upkeep
from veingate.site.settings import load_settings
from veingate.site.site import Site
from veingate.store.files import StoreError

UPKEEP_SECONDS = 3600
REVIEW_SECONDS = 60
FAULTY_REVIEW_SECONDS = 2
HEARTBEAT_SECONDS = 60
HEARTBEAT_TIMEOUT_SECONDS = 10


class Caretaker:
    def __init__(self, site: Site, *, background: bool) -> None:
        self._site = site
        self._clerk = Clerk(background=background)
        self._sender = Clerk(background=background)  # A dead network must not hold up a backup.
        self._findings: dict[str, dict[str, str]] = {}
        self._upkeep_at = self._review_at = self._heartbeat_at = float("-inf")
        self._busy = False
        self._store_sound = False
        self.troubles: dict[str, str] = {}

    def hurry(self) -> None:
        """Do everything at the next step."""
        self._upkeep_at = self._review_at = float("-inf")

    def suspect_store(self) -> None:
        self._store_sound, self._review_at = False, float("-inf")

    def step(self, now: float, *, healthy: bool) -> None:
        gap = FAULTY_REVIEW_SECONDS if self._findings.get("store") else REVIEW_SECONDS
        if not self._busy and now - self._review_at >= gap:
            self._busy, self._review_at = True, now
            self._clerk.submit(partial(self._review, now))
        if healthy and now >= self._heartbeat_at and not self._site.rehearsal:
            self._heartbeat_at = now + HEARTBEAT_SECONDS
            if self._site.settings.door.heartbeat_url:
                self._sender.submit(self._send_heartbeat)
        self._clerk.step(now)
        self._sender.step(now)

    def close(self) -> None:
        self._clerk.close()
        self._sender.close()

    def _review(self, now: float) -> None:
        self._found("settings", self._settings_troubles())
        try:
            self._look_after_store(now)
            self._found("store", {})
        except StoreError as error:
            self._store_sound &= error.reason != "store_damaged"
            self._found("store", {} if error.reason == "store_busy" else {error.reason: str(error)})
        except (VeingateError, OSError) as error:
            self._found("store", {"upkeep_failed": str(error)})
        self._busy = False

    def _look_after_store(self, now: float) -> None:
        site = self._site
        if not self._store_sound:
            with damage_to_the_store():
                site.store.open()
            site.store.db.check()
            self._store_sound = True
        if now - self._upkeep_at >= UPKEEP_SECONDS:
            site.remember_time()  # A failure here is the store's; a later one may be a backup's.
            self._upkeep_at = now
            try:
                upkeep.run(site)
                self._found("upkeep", {})
            except (VeingateError, OSError) as error:
                self._found("upkeep", {"upkeep_failed": str(error)})
        concerns = dict(status.concerns(site))
        if site.rehearsal:  # A copy is never backed up.
            concerns = {k: v for k, v in concerns.items() if "backup" not in k}
        self._found("concerns", concerns)

    def _settings_troubles(self) -> dict[str, str]:
        if self._site.rehearsal:
            return {}
        try:
            changed = load_settings(self._site.folder) != self._site.settings
        except VeingateError as error:
            return {"settings_invalid": str(error)}
        return {"settings_changed": ""} if changed else {}

    def _send_heartbeat(self) -> None:
        from http.client import HTTPException
        from urllib.request import urlopen

        try:
            url = str(self._site.settings.door.heartbeat_url)
            urlopen(url, timeout=HEARTBEAT_TIMEOUT_SECONDS).close()
            self._found("heartbeat", {})
        except (OSError, ValueError, HTTPException):
            self._found("heartbeat", {"heartbeat_failed": ""})

    def _found(self, subject: str, troubles: dict[str, str]) -> None:
        self._findings[subject] = troubles
        self.troubles = {k: v for each in list(self._findings.values()) for k, v in each.items()}
