//! Believes identity headers, from the host's aggregation layer and from nobody else.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::HeaderMap;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;

use crate::authentication::User;
use crate::tls::default_provider;

const AUTHORITY: &str = "requestheader-client-ca-file";
/// A connection may outlast its certificate.
const VERIFY_EVERY: Duration = Duration::from_secs(60);

/// How the aggregation layer proves itself, and where it says who is asking.
pub struct FrontProxy {
    verifier: Arc<dyn ClientCertVerifier>,
    /// As in Kubernetes, none means any.
    allowed_names: Vec<String>,
    name_headers: Vec<String>,
    uid_headers: Vec<String>,
    group_headers: Vec<String>,
    extra_prefixes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("its {key} is not {expected}; kube-apiserver sets it from its --{key} flag")]
pub struct FrontProxyError {
    key: &'static str,
    expected: &'static str,
}

/// The other end of one connection, which has shown that it holds the key of the first certificate.
pub(crate) struct Peer {
    certificates: Vec<CertificateDer<'static>>,
    verified: Mutex<Option<(Arc<FrontProxy>, Instant)>>,
}

impl Peer {
    pub(crate) fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        Self { certificates, verified: Mutex::default() }
    }

    pub(crate) fn is(&self, proxy: &Arc<FrontProxy>) -> bool {
        let mut verified = self.verified.lock();
        if !verified.as_ref().is_some_and(|(known, at)| Arc::ptr_eq(known, proxy) && at.elapsed() < VERIFY_EVERY) {
            *verified = proxy.accepts(&self.certificates).then(|| (Arc::clone(proxy), Instant::now()));
        }
        verified.is_some()
    }
}

impl FrontProxy {
    /// Reads the `data` of the ConfigMap `extension-apiserver-authentication`.
    pub fn parse(data: &BTreeMap<String, String>) -> Result<Self, FrontProxyError> {
        let list = |key| match data.get(key).filter(|text| !text.is_empty()) {
            Some(text) => serde_json::from_str::<Option<Vec<String>>>(text)
                .map(Option::unwrap_or_default)
                .map_err(|_| FrontProxyError { key, expected: "a JSON list of strings" }),
            None => Ok(Vec::new()),
        };
        let headers = |key| list(key).map(|names| names.iter().map(|name| name.trim().to_ascii_lowercase()).collect());
        let pem = data.get(AUTHORITY).map_or(&[][..], String::as_bytes);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).map_while(Result::ok));
        let verifier = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), Arc::new(default_provider()));
        let no_authority = |_| FrontProxyError { key: AUTHORITY, expected: "a certificate in PEM form" };
        Ok(Self {
            verifier: verifier.build().map_err(no_authority)?,
            allowed_names: list("requestheader-allowed-names")?,
            name_headers: headers("requestheader-username-headers")?,
            uid_headers: headers("requestheader-uid-headers")?,
            group_headers: headers("requestheader-group-headers")?,
            extra_prefixes: headers("requestheader-extra-headers-prefix")?,
        })
    }

    fn accepts(&self, certificates: &[CertificateDer<'_>]) -> bool {
        let Some((own, intermediates)) = certificates.split_first() else { return false };
        self.verifier.verify_client_cert(own, intermediates, UnixTime::now()).is_ok()
            && (self.allowed_names.is_empty()
                || common_name(own).is_some_and(|name| self.allowed_names.contains(&name)))
    }

    pub(crate) fn user(&self, headers: &HeaderMap) -> Option<User> {
        let text = |value: &http::HeaderValue| String::from_utf8(value.as_bytes().to_vec()).ok();
        let values = |names: &[String]| -> Vec<String> {
            names
                .iter()
                .flat_map(|name| headers.get_all(name))
                .filter_map(text)
                .filter(|text| !text.is_empty())
                .collect()
        };
        let name = values(&self.name_headers).into_iter().next()?;
        let mut extra: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (header, value) in headers {
            if let Some(key) = self.extra_prefixes.iter().find_map(|prefix| header.as_str().strip_prefix(prefix)) {
                extra.entry(percent_decode_str(key).decode_utf8_lossy().into_owned()).or_default().extend(text(value));
            }
        }
        let uid = values(&self.uid_headers).into_iter().next().unwrap_or_default();
        Some(User { extra, ..User::authenticated(name, uid, values(&self.group_headers)) })
    }
}

/// Of several, the last, as Go reads them.
fn common_name(certificate: &CertificateDer<'_>) -> Option<String> {
    const COMMON_NAME: [u64; 4] = [2, 5, 4, 3];
    let certificate = webpki::EndEntityCert::try_from(certificate).ok()?;
    // The subject comes without its outer SEQUENCE.
    let subject = yasna::construct_der(|out| out.write_sequence(|out| out.next().write_der(certificate.subject())));
    let mut name = None;
    let mut attribute = |reader: yasna::BERReader<'_, '_>| {
        let (kind, value) =
            reader.read_sequence(|pair| Ok((pair.next().read_oid()?, pair.next().read_tagged_der()?)))?;
        if *kind.components() == COMMON_NAME {
            name = String::from_utf8(value.value().to_vec()).ok();
        }
        Ok(())
    };
    yasna::parse_der(&subject, |reader| reader.read_sequence_of(|set| set.read_set_of(&mut attribute))).ok()?;
    name
}
