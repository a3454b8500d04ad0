"""The solver-design study, after AutoPDEBench (Li, Wang and Sun). It needs the `solvers` extra."""
