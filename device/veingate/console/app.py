"""Puts the routes together, and turns failures into pages or JSON."""

import json
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response
from starlette.staticfiles import StaticFiles

from veingate.console import downloads, kiosk, words
from veingate.console.api import door as door_api
from veingate.console.api import people as people_api
from veingate.console.api import records as records_api
from veingate.console.api import schedules as schedules_api
from veingate.console.api.caller import REFUSALS
from veingate.console.context import Context
from veingate.console.guard import Guard
from veingate.console.pages import (
    access,
    door,
    enrolment,
    imports,
    people,
    records,
    schedules,
    sign_in,
)
from veingate.console.visit import TEMPLATES, NotSignedIn, Visit
from veingate.errors import VeingateError
from veingate.service.client import DoorRefused, DoorUnavailable
from veingate.store.files import StoreError

_PAGES = (sign_in, door, people, enrolment, imports, schedules, records, access, kiosk)
_API = (door_api, people_api, schedules_api, records_api)
_DESCRIPTION = """\
Follow and manage one door. Make a token with `veingate tokens add NAME` or on the console's Access
page, and send it as `Authorization: Bearer TOKEN`. Each act is logged under the token's name and
its maker's. A refusal has a `detail` in words and a stable `reason`.
"""


def create_app(context: Context, *more_pages: APIRouter) -> FastAPI:
    app = FastAPI(
        title="veingate",
        version=version("veingate"),
        description=_DESCRIPTION,
        docs_url=None,  # Both would load their scripts from the internet.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    for router in (*(module.router for module in _PAGES), *more_pages):
        app.include_router(router, include_in_schema=False)
    for module in _API:
        app.include_router(module.router, prefix="/api", responses=REFUSALS)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(NotSignedIn, _send_to_sign_in)
    for failure in (VeingateError, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    app.add_middleware(Guard, hostnames=context.site.settings.console.hostnames)
    downloads.clear_leftovers(context.site)
    for name in TEMPLATES.list_templates():  # So that the first visit is as quick as the next.
        TEMPLATES.get_template(name)
    return app


def _send_to_sign_in(request: Request, _: Exception) -> Response:
    path, query = request.url.path, request.url.query
    if request.method != "GET" or path == "/":
        return RedirectResponse("/sign-in", 303)
    return RedirectResponse(f"/sign-in?{urlencode({'to': f'{path}?{query}'.rstrip('?')})}", 303)


def _explain(request: Request, error: Exception) -> Response:
    status, reason, detail = _classify(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if request.url.path.startswith(("/api/", "/kiosk/")):
        body = json.dumps({"reason": reason, "detail": detail})
        return Response(body, status, headers, "application/json")
    visit = Visit(request, request.app.state.context, FormData())
    return visit.page("error", status, detail=detail, missing=status == 404)


def _classify(error: Exception) -> tuple[int, str, str]:
    match error:
        case HTTPException(status_code=status, detail=detail):
            reasons = {401: "bad_token", 403: "forbidden", 404: "not_found", 409: "conflict"}
            return status, reasons.get(status, "invalid"), detail
        case RequestValidationError():  # Without the input, which may be a code or a passphrase.
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return 422, "invalid", "; ".join(faults)
        case DoorUnavailable():
            return 503, "door_stopped", "The door service does not answer."
        case StoreError(reason=reason):
            return 503, reason, str(error)
        case DoorRefused(reason=reason):
            return 409, reason, words.plain(error)
    assert isinstance(error, VeingateError)
    return 400, "refused", words.plain(error)
