"""What every request may reach."""

import threading
from typing import Annotated

from fastapi import Depends, Request

from veingate.console.sessions import Sessions
from veingate.console.unlocking import Unlocking
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.service.protocol import State
from veingate.site.site import Site


class Context:
    def __init__(self, site: Site, *, demo: bool = False) -> None:
        self.site = site
        self.demo = demo
        self.door = DoorClient(site.folder)
        self.sessions = Sessions(site)
        self.unlocking = Unlocking(self.door)
        self.streams: list[str] = []  # The path of each live stream that is open.
        self.stopping = threading.Event()

    def door_state(self) -> State | None:
        """None while no door answers."""
        try:
            return self.door.state()
        except DoorUnavailable:
            return None


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]
