"""Word splitting, folding and postcode finding, shared by the parser and the resolver."""
