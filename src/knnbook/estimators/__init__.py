"""The library: four scikit-learn estimators, and the search, solver and vote that they share."""
