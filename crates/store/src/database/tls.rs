//! TLS to a database server. The files are read for each connection, so renewed ones are picked up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

/// What rustls says of a certificate that is for another host.
pub(super) const WRONG_NAME: &str = "not valid for name";

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SslMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl SslMode {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        match text {
            "disable" => Ok(Self::Disable),
            "allow" | "prefer" => Ok(Self::Prefer),
            "require" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyCa),
            "verify-full" => Ok(Self::VerifyFull),
            _ => Err("sslmode must be disable, prefer, require, verify-ca or verify-full"),
        }
    }
}

#[derive(Default)]
pub(super) struct Tls {
    pub(super) mode: Option<SslMode>,
    pub(super) authorities: Option<PathBuf>,
    pub(super) certificate: Option<PathBuf>,
    pub(super) key: Option<PathBuf>,
    /// The server is on this machine, so no network is between.
    pub(super) is_local: bool,
}

impl Tls {
    /// Whoever names an authority means it to be checked.
    pub(super) fn mode(&self) -> SslMode {
        match (self.mode, &self.authorities) {
            (None, None) if self.is_local => SslMode::Prefer,
            (None, _) => SslMode::VerifyFull,
            (Some(SslMode::Require), Some(_)) => SslMode::VerifyCa,
            (Some(mode), _) => mode,
        }
    }

    /// The named ones, or else the system's. None when the server is not verified.
    pub(super) fn authorities(&self) -> Result<Vec<CertificateDer<'static>>, String> {
        match &self.authorities {
            _ if self.mode() < SslMode::VerifyCa => Ok(Vec::new()),
            Some(path) => certificates(path),
            None => Ok(rustls_native_certs::load_native_certs().certs),
        }
    }

    /// The paths of the client's certificate and key.
    pub(super) fn identity(&self) -> Result<Option<(&Path, &Path)>, String> {
        match (&self.certificate, &self.key) {
            (Some(certificate), Some(key)) => Ok(Some((certificate, key))),
            (None, None) => Ok(None),
            _ => Err("sslcert and sslkey must be given together".to_owned()),
        }
    }

    pub(super) fn client_config(&self) -> Result<ClientConfig, String> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and is what the rest of Portolan uses")]
        let ring = || Arc::new(rustls::crypto::ring::default_provider());
        // The process's own may know more curves. MySQL's driver takes it too.
        let provider = CryptoProvider::get_default().cloned().unwrap_or_else(ring);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.authorities()?);
        let verifier = Verifier { mode: self.mode(), roots, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| error.to_string())?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let Some((certificate, key)) = self.identity()? else { return Ok(builder.with_no_client_auth()) };
        // The parser's own message may quote a line of the key.
        let key =
            PrivateKeyDer::from_pem_file(key).map_err(|_| format!("cannot read a PEM key from {}", key.display()))?;
        builder.with_client_auth_cert(certificates(certificate)?, key).map_err(|error| error.to_string())
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    read.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| format!("cannot read PEM certificates from {}", path.display()))
}

/// rustls has no verifier for the modes short of `verify-full`.
#[derive(Debug)]
struct Verifier {
    mode: SslMode,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.mode >= SslMode::VerifyCa {
            let server = ParsedCertificate::try_from(server)?;
            verify_server_cert_signed_by_trust_anchor(&server, &self.roots, intermediates, now, self.algorithms.all)?;
            if self.mode == SslMode::VerifyFull {
                verify_server_name(&server, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        signer: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, signer, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        signer: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, signer, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
