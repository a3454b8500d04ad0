"""Stored runs: reading tables and logs into one run model, and checking them."""
