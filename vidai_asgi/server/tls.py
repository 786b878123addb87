"""The certificate with which a server speaks HTTPS and WSS."""

import ssl
from pathlib import Path

from msgspec import Struct

from ..config import Config
from ..core.errors import bad_config


class Tls(Struct, frozen=True):
    certfile: Path
    keyfile: Path | None
    context: ssl.SSLContext


def tls_of(config: Config) -> Tls | None:
    """It reads the files, so that a mistake in them shows before anything listens."""
    if config.certfile is None:
        return None
    certfile, keyfile = config.certfile, config.keyfile
    key_place = f"`keyfile`: {keyfile}" if keyfile else f"`certfile`: {certfile}"

    def no_password() -> str:
        raise bad_config(f"{key_place} has a password; remove that with `openssl pkey`")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certfile, keyfile, no_password)
    except ssl.SSLError as error:
        if "MISMATCH" in str(error.reason):
            raise bad_config(f"{key_place} is not the key of {certfile}; give that one") from None
        wanted = f"`certfile`: {certfile} must hold a certificate, and "
        wanted += f"{key_place} its key" if keyfile else "its key too unless `keyfile` does"
        raise bad_config(f"{wanted}, as PEM text ({error})") from None
    except OSError as error:
        raise bad_config(f"`certfile` or `keyfile` cannot be read: {error}") from None
    return Tls(certfile, keyfile, context)
