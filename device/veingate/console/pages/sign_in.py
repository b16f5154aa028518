"""Signing in and out."""

import re

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console.sessions import TooManyAttempts
from veingate.console.visit import Administrator, Anybody, Visit
from veingate.site import logins

router = APIRouter()


@router.get("/sign-in")
def form(visit: Anybody, to: str = "/") -> Response:
    return _page(visit, to)


@router.post("/sign-in")
def sign_in(visit: Anybody) -> Response:
    sessions, to = visit.context.sessions, visit.text("to")
    try:
        login = sessions.check(visit.text("name"), visit.text("password"), visit.address)
    except TooManyAttempts as error:
        visit.error = str(error)
        response = _page(visit, to, 429)
        response.headers["Retry-After"] = str(error.seconds)
        return response
    if login is None:
        visit.error = "The name or the password is wrong."
        return _page(visit, to, 401)
    visit.site.record("signed_in", by=login.name, address=visit.address)
    response = visit.go(to if re.fullmatch(r"/(\w[!-~]*)?", to) else "/")  # Never another site.
    response.set_cookie(
        visit.cookie_name,
        sessions.begin(login).id,
        httponly=True,
        samesite="strict",
        secure=visit.request.url.scheme == "https",
    )
    return response


@router.post("/sign-out")
def sign_out(visit: Administrator) -> Response:
    visit.context.sessions.end(visit.session)
    response = visit.go("/sign-in")
    response.delete_cookie(visit.cookie_name)
    return response


def _page(visit: Visit, to: str, status: int = 200) -> Response:
    return visit.page("sign_in", status, to=to, nobody=not logins.administrators(visit.site))
