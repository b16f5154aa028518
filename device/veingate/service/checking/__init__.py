"""What an installer runs: `doctor` and `aim`."""
