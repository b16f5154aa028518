"""The console's pages and its API, served by the real command."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarking import sites
from benchmarking.wide.stopwatch import Timing, call
from benchmarking.wide.workload import Workload
from support.consoles import PASSWORD, Volunteer, announced_url, running
from veingate.site import logins
from veingate.site.site import Site

_READ = [
    *("/", "/live/overview", "/people", "/people?q=99", "/people/{id}", "/people/{id}/records"),
    *("/people.csv", "/log", "/log?event=denied", "/activity", "/schedules", "/backup", "/access"),
    *("/kiosk", "/openapi.json", "/api/people", "/api/people/{id}", "/api/export", "/api/log"),
    *("/api/activity?days=366", "/api/enrol-again", "/api/groups", "/api/door"),
]


def time_all(work: Workload) -> Iterator[tuple[str, Timing]]:
    if not work.whole:
        return
    with closing(Site.open(work.folder / "site")) as site:
        logins.add_administrator(site, sites.BY, PASSWORD, by=sites.BY)
        token = logins.add_token(site, "benchmark", by=sites.BY)
        person = site.person(sites.name(3)).id
    with (
        running("console", "--site", site.folder, "--port", 0) as console,
        Volunteer(announced_url(console), headers={"Authorization": f"Bearer {token}"}) as client,
    ):
        client.event_hooks["response"].append(lambda it: it.is_error and it.raise_for_status())

        def timed(act: partial, times: int = 1) -> Timing:
            return call(act, times, console.pid)

        yield "sign in", timed(partial(client.sign_in, sites.BY))
        for path in _READ:
            timing = timed(partial(client.get, path.format(id=person)), 3)
            yield f"GET {path}", timing._replace(silent_s=timing.wall_s)

        # A browser shows that it is waiting for these, and a program needs no telling.
        listed = (work.folder / "renewed.csv").read_bytes().replace(b"2099", b"2098")
        upload = partial(client.submit, "/import", {"file": ("list.csv", listed)})
        yield "import, preview", timed(upload)
        key = re.search(r'name="key" value="(\w+)"', upload().text)[1]
        yield "import, confirm", timed(partial(client.submit, "/import/confirm", key=key))
        for method, path, body in (
            ("POST", "/api/people", {"name": "member-03"}),
            ("PATCH", "/api/people/{id}", {"until": "2097-12-31"}),
            ("POST", "/api/people/{id}/codes", {"code": "4938170266"}),
            ("POST", "/api/people/{id}/revoke", None),
            ("DELETE", "/api/people/{id}", None),
            ("POST", "/api/backup", {"passphrase": PASSWORD, "new_passphrase": True}),
        ):
            request = partial(client.request, method, path.format(id=person), json=body)
            yield f"{method} {path}", timed(request)
