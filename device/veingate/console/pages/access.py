"""Who may use the console: administrators, their passwords, and API tokens."""

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console import words
from veingate.console.visit import Administrator, AdministratorVisit
from veingate.errors import VeingateError
from veingate.site import logins

router = APIRouter(prefix="/access")


@router.get("")
def show(visit: Administrator) -> Response:
    return _page(visit)


@router.post("/administrator")
def add_administrator(visit: Administrator) -> Response:
    with visit.attempt():
        password = visit.repeated("password")
        login = logins.add_administrator(visit.site, visit.text("name"), password, by=visit.by)
        return visit.go("/access", f"{login.name} may now sign in.")
    return _page(visit)


@router.post("/remove-administrator")
def remove_administrator(visit: Administrator) -> Response:
    with visit.attempt():
        revoked = logins.remove_administrator(visit.site, visit.text("name"), by=visit.by)
        tokens = f", with {words.counted(len(revoked), 'token')}" if revoked else ""
        return visit.go("/access", f"Removed {visit.text('name')}{tokens}.")
    return _page(visit)


@router.post("/password")
def change_password(visit: Administrator) -> Response:
    with visit.attempt():
        password = visit.repeated("password")
        if not visit.context.sessions.check(visit.by, visit.text("present"), visit.address):
            raise VeingateError("Your present password is wrong.")
        visit.session.login = logins.set_password(visit.site, visit.by, password, by=visit.by)
        return visit.go("/access", "Your password is changed. Other devices are signed out.")
    return _page(visit)


@router.post("/token")
def add_token(visit: Administrator) -> Response:
    with visit.attempt():
        return _page(visit, logins.add_token(visit.site, visit.text("name"), by=visit.by))
    return _page(visit)


@router.post("/revoke-token")
def revoke_token(visit: Administrator) -> Response:
    with visit.attempt():
        token = logins.revoke_token(visit.site, visit.text("name"), by=visit.by)
        return visit.go("/access", f"The token {token.name} no longer works.")
    return _page(visit)


def _page(visit: AdministratorVisit, new_token: str | None = None) -> Response:
    return visit.page(
        "access",
        administrators=logins.administrators(visit.site),
        tokens=logins.tokens(visit.site),
        new_token=new_token,
        shortest=logins.SHORTEST_PASSWORD,
    )
