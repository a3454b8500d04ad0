"""Play sessions so that no paid turn is lost.

`spec`, `plan`, `journal` and `store` load with the Snakefile, so they import no NumPy and no SDK.
"""
