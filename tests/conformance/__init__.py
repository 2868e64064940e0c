"""Checks the built-in capability files against PostgreSQL, through real servers."""
