"""The reference policies of the design track, and the training of `best_fixed`."""
