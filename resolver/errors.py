"""The resolver's one error."""


class GazetteerError(Exception):
    """A gazetteer or one of its sources cannot be used. The message is fit to show a user."""
