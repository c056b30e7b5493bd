"""The report of `scorecard compare`."""
