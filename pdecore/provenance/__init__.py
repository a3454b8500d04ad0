"""Hashes of everything that went into a build and came out of it."""
