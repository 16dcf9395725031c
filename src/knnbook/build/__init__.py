"""Running notebooks and building the site."""
