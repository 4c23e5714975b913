"""Readers of gazetteer files in their publishers' layouts."""
