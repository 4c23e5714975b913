"""Spans to ranked places, over a gazetteer in the Who's On First schema."""
