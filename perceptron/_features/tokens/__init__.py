"""Sentences to rows of features, tags to states, and the model that joins them."""
