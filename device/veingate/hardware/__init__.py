"""One small Protocol per device, and its drivers. Nothing here falls back on a simulation."""
