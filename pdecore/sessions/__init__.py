"""Play sessions so that no paid turn is lost.

The Snakefile loads `settings` and `workload`, so they and what they import use no NumPy and no SDK.
"""
