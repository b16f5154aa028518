"""Seeded pictures of hands that do not exist. They feed training, the demo and the tests."""
