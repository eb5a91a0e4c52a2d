"""From one statement to its tree."""
