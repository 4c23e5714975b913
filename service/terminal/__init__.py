"""What the commands show to a person at a terminal."""
