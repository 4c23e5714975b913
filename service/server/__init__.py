"""Runs the HTTP API in one process or several."""
