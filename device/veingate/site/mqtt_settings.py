"""The [mqtt] table of veingate.toml. A site without one never touches the network for it."""

import re
from typing import Annotated

from msgspec import Meta, Struct

STALE_AFTER_HOURS = 72  # A long weekend.
_NAME_OR_ADDRESS = re.compile(
    r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-fA-F]*(:[\da-fA-F.]*){2,7}", re.ASCII
)


class MqttSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    host: Annotated[str, Meta(max_length=253)]
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = True
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    discovery_prefix: Annotated[str, Meta(pattern=r"^[\w-]+(/[\w-]+)*\Z")] = "homeassistant"
    stale_after_hours: Annotated[int, Meta(ge=1, le=8760)] = STALE_AFTER_HOURS

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)

    def __post_init__(self) -> None:
        if not _NAME_OR_ADDRESS.fullmatch(self.host):
            raise ValueError("`host` takes a bare name or address. `port` and `tls` are separate")
        if self.password is not None and self.username is None:
            raise ValueError("`password` needs `username`")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs `cert_file`")
        if (self.ca_file or self.cert_file) and not self.tls:
            raise ValueError("certificates are used only with `tls = true`")
