"""Image sets, protocols, metrics and plots."""
