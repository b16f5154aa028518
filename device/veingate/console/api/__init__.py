"""The HTTP API, for systems that hold a token."""
