//! An OpenID Connect issuer on loopback. It signs with ring, which the server's token library does not use.

use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use portolan_testkit::Folder;
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, KeyPair, RsaKeyPair, RsaPublicKeyComponents};
use serde_json::{Value, json};

use crate::https::{self, Answer};

pub(crate) enum Key {
    Rsa(RsaKeyPair),
    Elliptic(EcdsaKeyPair),
}

impl Key {
    /// Always the same one, made for these tests, as ring cannot generate any.
    pub(crate) fn rsa() -> Self {
        Self::Rsa(RsaKeyPair::from_der(include_bytes!("../../data/issuer-key.der")).unwrap())
    }

    pub(super) fn elliptic() -> Self {
        let (algorithm, random) = (&signature::ECDSA_P256_SHA256_FIXED_SIGNING, SystemRandom::new());
        let document = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
        Self::Elliptic(EcdsaKeyPair::from_pkcs8(algorithm, document.as_ref(), &random).unwrap())
    }

    pub(crate) fn published(&self, id: &str) -> Value {
        match self {
            Self::Rsa(key) => {
                let RsaPublicKeyComponents::<Vec<u8>> { n, e } = key.public().into();
                json!({"kid": id, "use": "sig", "kty": "RSA", "n": BASE64.encode(n), "e": BASE64.encode(e)})
            }
            Self::Elliptic(key) => {
                let (x, y) = key.public_key().as_ref()[1..].split_at(32);
                json!({"kid": id, "kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)})
            }
        }
    }

    pub(crate) fn sign(&self, header: Value, claims: &Value) -> String {
        let (message, random) = (unsigned(&header, claims), SystemRandom::new());
        let signature = match self {
            Self::Rsa(key) => {
                let padding: &dyn signature::RsaEncoding = match header["alg"].as_str() {
                    Some("PS256") => &signature::RSA_PSS_SHA256,
                    Some("RS512") => &signature::RSA_PKCS1_SHA512,
                    _ => &signature::RSA_PKCS1_SHA256,
                };
                let mut signature = vec![0; key.public().modulus_len()];
                key.sign(padding, &random, message.as_bytes(), &mut signature).unwrap();
                signature
            }
            Self::Elliptic(key) => key.sign(&random, message.as_bytes()).unwrap().as_ref().to_vec(),
        };
        format!("{message}.{}", BASE64.encode(signature))
    }
}

pub(super) fn unsigned(header: &Value, claims: &Value) -> String {
    [header, claims].map(|part| BASE64.encode(part.to_string())).join(".")
}

#[derive(Default)]
pub(super) struct State {
    /// What it calls itself.
    pub(super) name: String,
    pub(super) keys: Vec<Value>,
    pub(super) is_down: bool,
    pub(super) key_fetches: usize,
    /// What it gives for any code.
    pub(super) id_token: Option<String>,
    /// The last one's form and Authorization header.
    pub(super) token_request: (String, Option<String>),
}

pub(super) struct Issuer {
    pub(super) url: String,
    state: Arc<Mutex<State>>,
    folder: Folder,
}

impl Issuer {
    pub(super) fn start(keys: Vec<Value>) -> Self {
        let state = Arc::new(Mutex::new(State { keys, ..State::default() }));
        let shared = Arc::clone(&state);
        let (origin, certificate) = https::serve(move |path, body, authorization| {
            let mut state = shared.lock().unwrap();
            match path {
                "/staff/.well-known/openid-configuration" if !state.is_down => Answer::Json(json!({
                    "issuer": state.name,
                    "jwks_uri": format!("{}/keys?set=1", state.name),
                    "authorization_endpoint": format!("{}/authorize?tenant=1", state.name),
                    "token_endpoint": format!("{}/token", state.name),
                })),
                "/staff/token" if state.id_token.is_some() => {
                    state.token_request = (String::from_utf8_lossy(body).into(), authorization.map(String::from));
                    Answer::Json(json!({"token_type": "Bearer", "id_token": state.id_token}))
                }
                "/staff/keys" => {
                    state.key_fetches += 1;
                    Answer::Json(json!({"keys": state.keys}))
                }
                _ => Answer::Unavailable,
            }
        });
        let issuer = Self { url: format!("{origin}/staff"), state, folder: Folder::create() };
        issuer.state().name = issuer.url.clone();
        issuer.folder.write("issuer.crt", certificate);
        issuer
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// For Portolan and for kube-apiserver.
    pub(super) fn flags(&self) -> [String; 3] {
        let authority = format!("--oidc-ca-file={}", self.folder.join("issuer.crt").display());
        [format!("--oidc-issuer-url={}", self.url), "--oidc-client-id=portolan".into(), authority]
    }

    /// Those of a good token, with `changes` merged in.
    pub(super) fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({"iss": self.url, "aud": "portolan", "exp": now() + 3600, "sub": "7"});
        json_patch::merge(&mut claims, &changes);
        claims
    }
}

pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
