"""One site manages the people, and other doors keep a copy. Nothing here knows the network."""
