"""Running strategies on an index: hits, counts, explanations and exports."""
