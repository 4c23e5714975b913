"""Street-level geocoding, on the addresses that a gazetteer was built with."""
