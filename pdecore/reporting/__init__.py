"""From result tables to figures and the paper."""
