"""Capture's parts: from the camera to a hand that is worth searching for."""
