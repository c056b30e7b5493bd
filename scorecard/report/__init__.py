"""Reports. `run`, `monitor` and `compare` make sections of `content`, which `excel` and `html` render."""
