"""Turns the rows of source files into source-neutral places and postcodes."""
