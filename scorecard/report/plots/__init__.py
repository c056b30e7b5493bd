"""Drawing plots with matplotlib."""
