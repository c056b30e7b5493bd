"""Where work on rows runs: in this process, or on a Dask cluster."""
