"""The neural baselines. Each maps a batch of `Points` to values at those points."""
