"""Running notebooks through papermill: batches, sweeps and Dask."""
