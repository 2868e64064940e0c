"""A throwaway certificate authority."""

from pathlib import Path

from harness.processes import LOOPBACK, run

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "1"]


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._issued = 0
        self._key = folder / "ca.key"
        self.certificate = str(folder / "ca.crt")
        run(["openssl", "req", "-x509", *NEW_KEY, "-subj", f"/CN={folder.name}", "-keyout", self._key, "-out", self.certificate])

    def issue(self, name: str, address: str = LOOPBACK) -> dict[str, str]:
        """The paths of a certificate and its key, as the configuration's "tls" has them."""
        self._issued += 1
        certificate, key = (str(self._folder / f"{self._issued}.{kind}") for kind in ("crt", "key"))
        run(["openssl", "req", "-x509", *NEW_KEY, "-subj", f"/CN={name}", "-CA", self.certificate, "-CAkey", self._key,
             "-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName=IP:{address}", "-keyout", key, "-out", certificate])
        return {"certificate": certificate, "key": key}

    def revoke(self, certificate: str) -> str:
        """Gives the path of the revocation list."""
        index, settings, revoked = (self._folder / name for name in ("index", "ca.cnf", "ca.crl"))
        index.touch()
        settings.write_text(f"[ca]\ndefault_ca = own\n[own]\ndatabase = {index}\ndefault_md = sha256\ndefault_crl_days = 1\n")
        command = ["openssl", "ca", "-config", settings, "-cert", self.certificate, "-keyfile", self._key]
        run([*command, "-revoke", certificate])
        run([*command, "-gencrl", "-out", revoked])
        return str(revoked)
