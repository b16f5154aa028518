"""From a frame of a finger lit from behind to a levelled crop of it."""
