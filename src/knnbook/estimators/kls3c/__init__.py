"""The subspace clusterer."""
