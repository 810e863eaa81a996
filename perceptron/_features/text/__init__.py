"""Texts to rows of weighted n-grams."""
