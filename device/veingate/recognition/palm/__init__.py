"""From a frame of a whole hand to a crop of its palm."""
