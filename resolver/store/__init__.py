"""The SQLite gazetteer: its schema, and writing, checking and reading it."""
