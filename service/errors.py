"""The service's own errors. Their messages are fit to show a user."""


class InvalidRequest(Exception):
    """The text or an option cannot be used. The message may quote the request, so it is never logged."""


class StartupError(Exception):
    """Waypost cannot start with these settings."""
