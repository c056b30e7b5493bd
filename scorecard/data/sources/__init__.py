"""One reader for each kind of file. Each gives raw batches and interprets no value."""
