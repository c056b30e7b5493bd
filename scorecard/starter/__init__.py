"""The first config that `scorecard init` writes for a new file."""
