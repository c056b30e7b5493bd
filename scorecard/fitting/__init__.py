"""From screened features to a card of integer points."""
