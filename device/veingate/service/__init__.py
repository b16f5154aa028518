"""The running door: the one place where devices are wired to the rest."""
