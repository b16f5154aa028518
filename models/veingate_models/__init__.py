"""Networks, losses, training and export. A door never imports this package."""
