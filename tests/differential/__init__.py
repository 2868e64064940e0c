"""Compares Sluice with one PostgreSQL on random tables and queries."""
