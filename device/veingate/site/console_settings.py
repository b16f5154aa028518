"""The [console] table of veingate.toml."""

from typing import Annotated

from msgspec import Meta, Struct


class ConsoleSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8420
    hostnames: tuple[str, ...] = ()
    certificate: str | None = None
    private_key: str | None = None
    notice: str | None = None
