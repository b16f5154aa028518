from support.commands import veingate_fixture  # noqa: F401
