"""New rows against a saved card: scoring them, and telling whether they have drifted."""
