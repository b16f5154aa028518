"""Rendered hands, simulated devices and scenarios."""
