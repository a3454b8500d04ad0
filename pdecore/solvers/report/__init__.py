"""From the study's scores to its tables, pictures and paper."""
