"""Subspace clustering by nearest neighbours and local similarity (Zheng et al., 2020)."""
