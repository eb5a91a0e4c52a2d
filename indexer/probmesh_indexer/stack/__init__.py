"""The built-in stack with neural models joined to it."""
