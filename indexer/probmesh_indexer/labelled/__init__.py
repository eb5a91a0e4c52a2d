"""Citations whose terms are known: samples of them, and how well a model agrees with them."""
