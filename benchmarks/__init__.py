"""Speed and memory targets. Run one with `./run python -m benchmarks.NAME`."""
