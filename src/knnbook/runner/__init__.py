"""Running notebooks through papermill, in batches and sweeps."""
