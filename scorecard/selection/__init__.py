"""Which features enter the card, and why."""
