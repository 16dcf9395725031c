"""Turning executed notebooks and prose into the site, through Sphinx."""
