"""Methods that describe a crop by one vector, and compare by cosine."""
