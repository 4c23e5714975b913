"""Turns addresses from many sources into labelled text, written in every way that people write it."""
