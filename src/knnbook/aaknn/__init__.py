"""Adaptive-K nearest neighbours with an annular filter (Zhang, Liu, Wu and Kuang, 2019)."""
