"""People's answers on uncertain terms: what to ask, where answers are kept, and what they change."""
