"""The report of `scorecard run`."""
