from support.doors import door_fixture, doorway_fixture, stocked_fixture  # noqa: F401
