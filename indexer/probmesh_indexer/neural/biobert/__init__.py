"""A pretrained encoder with a sigmoid for each heading, after Guo et al. (2023)."""
