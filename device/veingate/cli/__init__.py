"""The command line. Each command parses, calls `veingate.site` and prints."""
