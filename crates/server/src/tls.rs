//! The server's own certificate authority, and its TLS settings.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

/// A client that asks for this name gets the generated certificate, even when another is configured.
pub const LOCAL_SERVER_NAME: &str = "portolan.localhost";

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("cannot read {what} in PEM form from {path}")]
    Read { what: &'static str, path: PathBuf, source: rustls::pki_types::pem::Error },
    #[error("the certificate and key cannot be used; check that they belong together")]
    Unusable(#[from] rustls::Error),
    #[error("the certificate authority cannot sign")]
    Authority(#[from] rcgen::Error),
}

/// Kept between runs, so that kubeconfigs stay valid.
pub struct Authority {
    pub certificate_pem: String,
    pub key_pem: String,
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly, and kube uses it too")]
fn default_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn authority_parameters() -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::CommonName, "Portolan CA");
    parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
    parameters
}

impl Authority {
    pub fn generate() -> Result<Self, TlsError> {
        let key = KeyPair::generate()?;
        Ok(Self { certificate_pem: authority_parameters().self_signed(&key)?.pem(), key_pem: key.serialize_pem() })
    }

    /// Serves a new certificate for loopback and `address`, or else the given certificate and key files.
    pub fn server_config(&self, address: IpAddr, files: Option<(&Path, &Path)>) -> Result<ServerConfig, TlsError> {
        let certificates =
            Certificates { generated: self.issue(address)?, given: files.map(read_certificate).transpose()? };
        let mut config = ServerConfig::builder_with_provider(Arc::new(default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(certificates));
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(config)
    }

    fn issue(&self, address: IpAddr) -> Result<Arc<CertifiedKey>, TlsError> {
        let names = ["localhost", LOCAL_SERVER_NAME, "127.0.0.1", "::1", &address.to_string()].map(String::from);
        let mut parameters = CertificateParams::new(names)?;
        parameters.distinguished_name.push(DnType::CommonName, "Portolan");
        parameters.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        parameters.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let certificate =
            parameters.signed_by(&key, &Issuer::new(authority_parameters(), KeyPair::from_pem(&self.key_pem)?))?;
        Ok(Arc::new(CertifiedKey::from_der(vec![certificate.into()], key.into(), &default_provider())?))
    }
}

fn read_certificate((certificate, key): (&Path, &Path)) -> Result<Arc<CertifiedKey>, TlsError> {
    let unreadable = |what, path: &Path| {
        let path = path.to_owned();
        move |source| TlsError::Read { what, path, source }
    };
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain = chain.map_err(unreadable("a certificate", certificate))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(unreadable("a private key", key))?;
    Ok(Arc::new(CertifiedKey::from_der(chain, key, &default_provider())?))
}

#[derive(Debug)]
struct Certificates {
    generated: Arc<CertifiedKey>,
    given: Option<Arc<CertifiedKey>>,
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let given = self.given.as_ref().filter(|_| hello.server_name() != Some(LOCAL_SERVER_NAME));
        Some(Arc::clone(given.unwrap_or(&self.generated)))
    }
}
