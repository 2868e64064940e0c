"""A throwaway OpenLDAP server."""

import signal
from pathlib import Path

from harness.processes import LOOPBACK, Daemon, free_port, is_listening, run

SUFFIX = "dc=example"


class Directory(Daemon):
    """slapd with these entries, in LDIF. Only a client that has logged in may search it."""

    def __init__(self, folder: Path, entries: str, tls: dict[str, str]) -> None:
        ports = free_port(), free_port()
        self.url, self.tls_url = f"ldap://{LOOPBACK}:{ports[0]}", f"ldaps://{LOOPBACK}:{ports[1]}"
        settings = folder / "slapd.conf"
        settings.write_text("\n".join([
            *(f"include /etc/ldap/schema/{name}.schema" for name in ("core", "cosine", "inetorgperson")),
            f"TLSCertificateFile {tls['certificate']}", f"TLSCertificateKeyFile {tls['key']}",
            "allow bind_anon_dn",  # a name with an empty password binds, as at Active Directory
            "modulepath /usr/lib/ldap", "moduleload back_mdb", "database mdb", f"suffix {SUFFIX}", f"directory {folder}",
            "access to attrs=userPassword by * auth", "access to * by users read by * auth", "",
        ]))
        root = f"dn: {SUFFIX}\nobjectClass: domain\ndc: example\n\n"
        run(["/usr/sbin/slapadd", "-q", "-f", settings], input=root + entries)
        super().__init__(["/usr/sbin/slapd", "-d", "stats", "-f", settings, "-h", f"{self.url} {self.tls_url}"],
                         folder / "slapd.log", signal.SIGKILL)
        self.wait_until(lambda: all(map(is_listening, ports)))
