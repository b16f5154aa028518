"""The modes of tools/benchmark.py."""
