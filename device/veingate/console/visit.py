"""One request for a page: who is signed in, what they typed, and how to answer them."""

import hmac
from collections.abc import AsyncIterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.datastructures import FormData
from starlette.responses import HTMLResponse, RedirectResponse, Response

from veingate.console import words
from veingate.console.context import Context, Shared
from veingate.console.sessions import Session
from veingate.errors import VeingateError
from veingate.site.dates import read_date

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["words"] = words


class NotSignedIn(Exception):
    pass


class Visit:
    def __init__(self, request: Request, context: Context, form: FormData) -> None:
        self.request, self.context, self.site, self.form = request, context, context.site, form
        self.session: Session | None = None
        self.error: str | None = None

    @property
    def cookie_name(self) -> str:
        return f"veingate-{self.site.id}"  # Browsers share cookies between ports.

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def texts(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def ticked(self, name: str) -> bool:
        return name in self.form

    def day(self, name: str) -> date | None:
        return read_date(self.text(name)) if self.text(name).strip() else None

    def repeated(self, name: str) -> str:
        """A secret that had to be typed twice."""
        if self.text(name) != self.text(f"{name}_again"):
            raise VeingateError(f"The two {name}s differ. Type them again.")
        return self.text(name)

    def attempt(self) -> "_Attempt":
        """A mistake inside this block is kept for the page that is shown after it."""
        return _Attempt(self)

    def draft(self, action: str) -> FormData | None:
        """What was typed into the form with this action, if it has just been refused."""
        return self.form if self.error and self.request.url.path == action else None

    def page(self, template: str, status: int | None = None, **values: Any) -> Response:
        html = TEMPLATES.get_template(f"{template}.html").render(
            visit=self, site=self.site, **values
        )
        return HTMLResponse(html, status or (400 if self.error else 200))

    def go(self, url: str, message: str | None = None) -> Response:
        if self.session:
            self.session.message = message
        return RedirectResponse(url, 303)

    def take_message(self) -> str | None:
        if self.session is None:
            return None
        message, self.session.message = self.session.message, None
        return message


class AdministratorVisit(Visit):
    session: Session

    @property
    def by(self) -> str:
        return self.session.login.name


class _Attempt:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, VeingateError):
            self._visit.error = words.plain(error)
        return isinstance(error, VeingateError)


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=1) as form:
        yield form


_Form = Annotated[FormData, Depends(_form)]


async def _anybody(request: Request, context: Shared, form: _Form) -> Visit:
    return Visit(request, context, form)


def _administrator(request: Request, context: Shared, form: _Form) -> AdministratorVisit:
    visit = AdministratorVisit(request, context, form)
    session = context.sessions.find(request.cookies.get(visit.cookie_name, ""))
    if session is None:
        raise NotSignedIn
    given = visit.text("csrf").encode(errors="replace")
    if request.method == "POST" and not hmac.compare_digest(given, session.csrf.encode()):
        raise HTTPException(403, "This form is out of date. Open the page again.")
    visit.session = session
    return visit


Anybody = Annotated[Visit, Depends(_anybody)]
Administrator = Annotated[AdministratorVisit, Depends(_administrator)]
