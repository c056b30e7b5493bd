"""From a file or a DataFrame to a validated, typed table of loans."""
