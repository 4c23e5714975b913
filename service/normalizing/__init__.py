"""Cleaning and de-duplication."""
