"""Describes a crop as a map of small vectors, and matches such maps elastically."""
