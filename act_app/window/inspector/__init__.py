"""Everything about the chosen sound."""
