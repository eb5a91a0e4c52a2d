"""NLM's convolutional networks for headings and subheadings, after Rae et al. (2020)."""
