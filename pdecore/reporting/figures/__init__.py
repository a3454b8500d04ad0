"""The paper's figures, drawn from the result tables."""
