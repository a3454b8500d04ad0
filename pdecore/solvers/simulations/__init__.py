"""The nine simulated datasets and the solvers behind them."""
