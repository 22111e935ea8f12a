//! TLS to a cluster, with the keys and certificates that kubectl takes. rustls alone takes fewer.

mod curves;
mod identity;
mod verifier;

use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::sign::SingleCertAndKey;

pub use self::curves::crypto_provider;
pub(super) use self::identity::Identity;
pub(super) use self::verifier::Authorities;
use self::verifier::Verifier;
use super::CredentialError;
use super::document::decode;

/// Blocks, if it has to read the system's certificates.
pub(super) fn client_config(
    authorities: &Authorities,
    identity: Option<&Identity>,
) -> Result<ClientConfig, CredentialError> {
    let provider = Arc::new(crypto_provider());
    let verifier = Arc::new(Verifier::new(authorities, &provider)?);
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder =
        builder.expect("ring has suites for every version").dangerous().with_custom_certificate_verifier(verifier);
    Ok(match identity {
        // `with_client_auth_cert` would parse the certificate, and refuse one of X.509 version 1.
        Some(identity) => {
            builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(Arc::clone(&identity.key))))
        }
        None => builder.with_no_client_auth(),
    })
}

/// Text between the blocks, and a block that is damaged, are passed over.
fn pem_blocks(bytes: &[u8]) -> Vec<pem::Pem> {
    const BEGIN: &str = "-----BEGIN ";
    let text = decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned());
    text.split(BEGIN).skip(1).filter_map(|rest| pem::parse(format!("{BEGIN}{rest}")).ok()).collect()
}

fn certificates(bytes: &[u8]) -> Vec<CertificateDer<'static>> {
    let blocks = pem_blocks(bytes).into_iter().filter(|block| block.tag() == "CERTIFICATE");
    blocks.map(|block| block.into_contents().into()).collect()
}

/// The size of the certificate's key, if that is an RSA key.
fn rsa_bits(certificate: &x509_parser::certificate::X509Certificate<'_>) -> Option<usize> {
    let x509_parser::public_key::PublicKey::RSA(key) = certificate.public_key().parsed().ok()? else { return None };
    let start = key.modulus.iter().position(|&byte| byte != 0)?;
    Some((key.modulus.len() - start) * 8 - key.modulus[start].leading_zeros() as usize)
}
