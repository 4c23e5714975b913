"""The subcommands of `waypost`."""
