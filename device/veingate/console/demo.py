"""The demo's own page: the kiosk, beside buttons that hold rendered hands up to the door."""

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console.visit import Anybody
from veingate.simulation.showroom import ADMINISTRATOR, Showroom


def demo_pages(showroom: Showroom) -> APIRouter:
    router = APIRouter(prefix="/demo")

    @router.get("")
    def page(visit: Anybody) -> Response:
        return visit.page(
            "demo", names=showroom.names, administrator=ADMINISTRATOR, password=showroom.password
        )

    @router.post("/present", status_code=204)
    def present(visit: Anybody) -> None:
        showroom.present(visit.text("name"))

    @router.post("/enrol", status_code=204)
    def enrol() -> None:
        showroom.invite()

    return router
