"""From the files that users hold to addresses and labelled rows."""
