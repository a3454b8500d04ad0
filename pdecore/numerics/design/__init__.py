"""The design track: hidden operators, noisy readings of them, and the posterior given those."""
