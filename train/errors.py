"""The training tools' one error."""


class TrainingError(Exception):
    """A step cannot go on. The message says why, in words fit for a user."""
