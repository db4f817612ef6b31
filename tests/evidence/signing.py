"""Pictures with Content Credentials, signed by an authority that is made up on the spot."""

import io
from datetime import datetime, timedelta, timezone

import c2pa
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
PEM = serialization.Encoding.PEM


def _name(organisation):
    kinds = NameOID.ORGANIZATION_NAME, NameOID.COMMON_NAME
    return x509.Name([x509.NameAttribute(kind, organisation) for kind in kinds])


class Authority:
    def __init__(self):
        self.root_key, self.key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        self.root = self._certificate("Test Root", self.root_key, is_root=True)
        self.leaf = self._certificate("Test Studio", self.key, is_root=False)

    def _certificate(self, subject, key, is_root):
        now, day = datetime.now(timezone.utc), timedelta(1)
        uses = x509.KeyUsage(not is_root, *[False] * 4, is_root, is_root, False, False)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.root_key.public_key())
        builder = (
            x509.CertificateBuilder(
                _name("Test Root"), _name(subject), key.public_key(), 1 + is_root
            )
            .not_valid_before(now - day)
            .not_valid_after(now + day)
            .add_extension(x509.BasicConstraints(is_root, None), True)
            .add_extension(uses, True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(issuer, False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.EMAIL_PROTECTION]), False)
        )
        return builder.sign(self.root_key, hashes.SHA256()).public_bytes(PEM).decode()

    def sign(self, jpeg, source_type="digitalCapture", ingredient=None):
        action = {"action": "c2pa.created", "digitalSourceType": SOURCE_TYPES + source_type}
        builder = c2pa.Builder(
            {"assertions": [{"label": "c2pa.actions", "data": {"actions": [action]}}]}
        )
        if ingredient:
            builder.add_ingredient(
                '{"title": "part", "relationship": "inputTo"}', "image/jpeg", io.BytesIO(ingredient)
            )
        signer = c2pa.Signer.from_callback(
            lambda data: self.key.sign(data, ec.ECDSA(hashes.SHA256())),
            c2pa.C2paSigningAlg.ES256,
            self.leaf,
        )
        signed = io.BytesIO()
        builder.sign(signer, "image/jpeg", io.BytesIO(jpeg), signed)
        return signed.getvalue()
