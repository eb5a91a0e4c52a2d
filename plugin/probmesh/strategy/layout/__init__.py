"""From pasted text to numbered statements."""
