"""Our simplex classifier, and the tuned KNN that it is measured against."""
