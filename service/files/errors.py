"""The error of a run whose input and options are sound."""


class RunError(Exception):
    """The output, a worker or the deployment failed. The message is fit to show a user."""
