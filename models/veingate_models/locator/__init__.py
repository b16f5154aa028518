"""The shipped palm locator: its network, what it learns from, and its loss."""
