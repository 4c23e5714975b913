"""Autocomplete: what a half-typed text may become."""
