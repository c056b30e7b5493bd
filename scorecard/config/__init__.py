"""Every setting, and how a config file is read."""
