"""Pixels to templates to scores. Knows no people, no store and no hardware."""
