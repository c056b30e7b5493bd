"""Where `apply` and `monitor` stop by default. This imports nothing, so that `--help` can show them at once."""

MAX_NEUTRAL_SHARE = 0.05
# Scoring stops only for a change that looks like a broken extract. Monitoring stops for a real shift too.
APPLY_MAX_PSI, MONITOR_MAX_PSI = 1.0, 0.25
# Gini over that of development, and the odds of bad over those of the mean PD.
MIN_GINI_RATIO, MAX_ODDS_RATIO = 0.5, 1.5
