"""Throwaway servers, the gateway under test, and the comparison of its answers with PostgreSQL's."""
