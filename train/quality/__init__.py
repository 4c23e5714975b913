"""Measures a model, and decides whether it may ship."""
