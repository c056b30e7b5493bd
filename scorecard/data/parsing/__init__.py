"""From raw values to numbers, dates, categories and outcomes."""
