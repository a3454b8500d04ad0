"""The design track: scoring its reference policies, and setting any run against them."""
