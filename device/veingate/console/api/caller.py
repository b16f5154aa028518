"""Who is calling, and the shapes that every part of the API shares."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from veingate.console.context import Context, Shared
from veingate.site import logins
from veingate.site.site import Site

_BEARER = HTTPBearer(auto_error=False, description="From `veingate tokens add NAME`.")


class Given(BaseModel, extra="forbid"):
    """A request's body. A misspelt field must not pass for an absent one."""


class Refusal(BaseModel):
    reason: str
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused. Nothing was changed."},
    503: {"model": Refusal, "description": "The door is stopped, or the store cannot be used."},
}


@dataclass(frozen=True)
class _Caller:
    context: Context
    site: Site
    by: str


def _caller(
    context: Shared, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> _Caller:
    """A console cookie counts for nothing here."""
    if not given or not (by := logins.token_bearer(context.site, given.credentials)):
        detail = "Send `Authorization: Bearer TOKEN`, with a token from `veingate tokens add`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    return _Caller(context, context.site, by)


Caller = Annotated[_Caller, Depends(_caller)]
