"""What ODBC and JDBC drivers want in place of a URL."""

from pathlib import Path
from urllib.parse import urlsplit

from harness.servers import ServerUnavailable

PGJDBC = "/usr/share/java/postgresql.jar"
ODBC_DRIVERS = {"postgresql": "psqlodbcw.so", "mysql": "libmaodbc.so", "sqlite": "libsqlite3odbc.so"}


def odbc_driver(library: str) -> Path:
    for path in Path("/usr/lib").glob(f"*/odbc/{library}"):
        return path
    raise ServerUnavailable(f"{library} is not installed")


def odbc_string(url: str) -> str:
    parts = urlsplit(url)
    driver = f"Driver={odbc_driver(ODBC_DRIVERS[parts.scheme])}"
    if parts.scheme == "sqlite":
        return f"{driver};Database={parts.path}"
    return f"{driver};Server={parts.hostname};Port={parts.port};Database={parts.path[1:]};UID={parts.username};PWD={parts.password}"


def jdbc_login(url: str, options: str = "") -> list[str]:
    """The URL, the user and the password for pgJDBC."""
    parts = urlsplit(url)
    return [f"jdbc:postgresql://{parts.hostname}:{parts.port}{parts.path}{options}", parts.username or "", parts.password or ""]
