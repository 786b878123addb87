import ssl

import pytest
import trustme


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """Its `files` are a server's settings, and its `trust` is a client's context."""
    folder, authority = tmp_path_factory.mktemp("certificate"), trustme.CA()
    made = authority.issue_cert("127.0.0.1", "localhost")
    made.files = {"certfile": folder / "cert.pem", "keyfile": folder / "key.pem"}
    made.cert_chain_pems[0].write_to_path(made.files["certfile"])
    made.private_key_pem.write_to_path(made.files["keyfile"])
    made.trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(made.trust)
    return made
