"""Builds a corpus and turns it into a model bundle."""
