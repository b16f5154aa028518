from support.broker import broker_fixture, watcher_fixture  # noqa: F401
from support.commands import veingate_fixture  # noqa: F401
from support.sites import site_fixture  # noqa: F401
