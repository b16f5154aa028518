"""Hand geometry: the outline of a warm hand, its lengths, and an extension neural network."""
