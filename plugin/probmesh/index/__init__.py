"""The shape of an index, shared by the code that writes it and the code that searches it."""
