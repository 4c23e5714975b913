"""Other geocoders' HTTP interfaces, as translations of Waypost's own."""
