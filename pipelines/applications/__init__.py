"""The example of an application book: its generator, config and dictionary."""
