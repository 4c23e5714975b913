"""The tagger in PyTorch: its network, its fit and its export."""
