"""Every topic that veingate uses."""

from dataclasses import dataclass

from veingate.site.sharing.letters import Letter


@dataclass(frozen=True)
class Topics:
    site: str  # Its id, which a new name or a restore leaves as it is.

    @property
    def availability(self) -> str:
        return self._own("availability")

    @property
    def state(self) -> str:
        return self._own("state")

    @property
    def event(self) -> str:
        return self._own("event")

    @property
    def unlock(self) -> str:
        return self._own("unlock")

    def letters(self, kind: type[Letter]) -> str:
        """Letters of both ways go under the following door's id."""
        return self._own(f"people/{kind.kind}")

    def _own(self, leaf: str) -> str:
        return f"veingate/{self.site}/{leaf}"


EVERY_SITE = Topics("+")


def site_of(topic: str) -> str:
    return topic.split("/")[1]
