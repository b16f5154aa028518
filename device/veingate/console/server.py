"""Listens for browsers: on this computer alone, unless TLS is set up."""

import signal
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address

import uvicorn
from fastapi import APIRouter

from veingate.console.app import create_app
from veingate.console.context import Context
from veingate.errors import VeingateError
from veingate.site.site import Site


class Server:
    def __init__(self, site: Site, port: int | None, demo: APIRouter | None = None) -> None:
        """Once this returns, connections wait to be served."""
        settings = site.settings.console
        certificate, private_key = _tls_files(site)
        address = _address(settings.listen, encrypted=certificate is not None)
        self.context = Context(site, demo=demo is not None)
        config = uvicorn.Config(
            create_app(self.context, *filter(None, [demo])),
            ssl_certfile=certificate,
            ssl_keyfile=private_key,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            access_log=False,  # Addresses hold names, and erasure cannot reach the journal.
            log_level="error",
            timeout_graceful_shutdown=4,
        )
        self._uvicorn = uvicorn.Server(config)
        self._socket = _listen(address, settings.port if port is None else port)
        host = "localhost" if address.is_unspecified else str(address)
        host = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if certificate else 'http'}://{host}:{self._socket.getsockname()[1]}"

    @contextmanager
    def serving(self) -> Iterator[threading.Thread]:
        thread = threading.Thread(target=self._uvicorn.run, args=([self._socket],), daemon=True)
        thread.start()
        try:
            yield thread
        finally:
            self._stop()
            thread.join()

    def serve_until_stopped(self) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: self._stop())
        with self.serving() as thread:
            thread.join()

    def _stop(self) -> None:
        self._uvicorn.should_exit = True
        self.context.stopping.set()


def _address(listen: str, *, encrypted: bool) -> IPv4Address | IPv6Address:
    try:
        address = ip_address("127.0.0.1" if listen == "localhost" else listen)
    except ValueError as error:
        raise VeingateError(
            f'`listen` = {listen!r} in [console] is no IP address. Use "127.0.0.1" or "0.0.0.0".'
        ) from error
    if not (address.is_loopback or encrypted):
        raise VeingateError(
            f"`listen` = {listen!r} would send passwords over the network unencrypted. "
            "Set `certificate` and `private_key` in [console] to turn on TLS."
        )
    return address


def _tls_files(site: Site) -> tuple[str, str] | tuple[None, None]:
    settings = site.settings.console
    if settings.certificate is None and settings.private_key is None:
        return None, None
    if settings.certificate is None or settings.private_key is None:
        raise VeingateError("TLS needs both `certificate` and `private_key` in [console].")
    files = str(site.folder / settings.certificate), str(site.folder / settings.private_key)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*files, password="")
    except OSError as error:
        raise VeingateError(
            f"Cannot use {files[0]} and {files[1]} for TLS: {error.strerror}. "
            "They must be a matching pair of PEM files, with no passphrase."
        ) from error
    return files


def _listen(address: IPv4Address | IPv6Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise VeingateError(
            f"Cannot listen on {address}, port {port}: {cause}. Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # Or small writes wait 40 ms.
    return listener
