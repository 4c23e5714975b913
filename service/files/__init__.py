"""Parses and geocodes files: each row comes back as it was, with result columns added."""
