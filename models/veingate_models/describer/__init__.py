"""The shipped vein describer: its network, what it learns from, and its loss."""
