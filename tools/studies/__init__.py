"""One study for each method of docs/methods.md."""
