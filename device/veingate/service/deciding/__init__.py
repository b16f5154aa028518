"""Door's parts: from a match or a code to a release, and the record of it."""
