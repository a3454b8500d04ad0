"""The benchmark inside other evaluation harnesses. Each adapter needs its own optional extra."""
