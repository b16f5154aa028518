"""A real console on a free port, and the clients that use it."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from support.sites import ADMIN

PASSWORD = "four words at least"


class Volunteer(httpx.Client):
    """Fills in forms as a browser would."""

    def __init__(self, url, **options):
        super().__init__(
            base_url=url, follow_redirects=True, timeout=60, trust_env=False, **options
        )
        self.csrf = ""

    def sign_in(self, name=ADMIN, password=PASSWORD, **more):
        page = self.post("/sign-in", data={"name": name, "password": password, **more})
        self.csrf = "".join(re.findall(r'name="csrf" value="(.+?)"', page.text)[:1])
        return page

    def submit(self, action, files=None, **fields):
        return self.post(action, data={"csrf": self.csrf, **fields}, files=files)


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.text)).split())


def messages(response):
    """The server-sent events of a stream."""
    give_up_at = time.monotonic() + 30
    for line in filter(None, response.iter_lines()):
        assert time.monotonic() < give_up_at, f"it never came; the last was {line}"
        yield json.loads(line.removeprefix("data:"))


@contextmanager
def running(*arguments):
    """A `veingate` command in a process of its own."""
    command = [Path(sys.executable).with_name("veingate"), *map(str, arguments)]
    headless = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=headless
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def announced_url(process):
    said = process.stderr.readline()
    found = re.search(r"https?://[^/]+", said)
    assert found, said + process.stderr.read()
    return found.group()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Chromium's sandbox does not start as root.
        options = {
            "executable_path": shutil.which("chromium"),
            "chromium_sandbox": os.getuid() != 0,
        }
        with closing(playwright.chromium.launch(**options)) as browser:
            yield browser
