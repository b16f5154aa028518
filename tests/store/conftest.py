from support.sites import site_fixture  # noqa: F401
