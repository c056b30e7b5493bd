"""The report of `scorecard monitor`."""
