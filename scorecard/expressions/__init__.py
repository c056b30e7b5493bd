"""A small subset of SQL, for derived features and for rules on rows. docs/derived.md gives its meaning."""
