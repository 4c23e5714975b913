"""Fits and measures the resolver's ranking."""
