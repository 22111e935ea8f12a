//! Who is asking, from a bearer token.

use std::collections::HashMap;
use std::sync::Arc;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use portolan_query::Scope;
use ring::digest;

use crate::error::ApiError;

const ADMINISTRATORS: &str = "system:masters";

pub(crate) struct User {
    name: String,
    groups: Vec<String>,
}

impl User {
    pub(crate) fn authorize(&self) -> Result<Scope, ApiError> {
        if self.groups.iter().any(|group| group == ADMINISTRATORS) {
            return Ok(Scope::Everything);
        }
        Err(ApiError::forbidden(format!(
            "user {:?} may not read from this server: only the group {ADMINISTRATORS} may",
            self.name
        )))
    }
}

/// Holds only hashes, so a lookup's time says nothing about any token.
#[derive(Default)]
pub struct Tokens(HashMap<Vec<u8>, Arc<User>>);

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct TokenFileError {
    line: u64,
    problem: &'static str,
}

fn hash(token: &str) -> Vec<u8> {
    digest::digest(&digest::SHA256, token.as_bytes()).as_ref().to_vec()
}

impl Tokens {
    pub fn add_administrator(&mut self, token: &str) {
        self.0.insert(hash(token), Arc::new(User { name: "admin".into(), groups: vec![ADMINISTRATORS.into()] }));
    }

    /// Reads kube-apiserver's format: `token,user,uid` and optionally `"group1,group2"` on each line.
    pub fn parse(text: &str) -> Result<Self, TokenFileError> {
        const FORM: &str = r#"expected token,user,uid and optionally "group1,group2" in quotes"#;
        let mut tokens = Self::default();
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).trim(csv::Trim::All).comment(Some(b'#'));
        for record in reader.from_reader(text.as_bytes()).records() {
            let record = record.map_err(|error| TokenFileError {
                line: error.position().map_or(0, csv::Position::line),
                problem: FORM,
            })?;
            let error = |problem| TokenFileError { line: record.position().map_or(0, csv::Position::line), problem };
            let mut fields: Vec<_> = record.iter().collect();
            // Spreadsheets pad every row to the width of the widest.
            while fields.pop_if(|field| field.is_empty()).is_some() {}
            let (token, name, groups) = match fields[..] {
                [] => continue,
                [token, name] | [token, name, _] if record.len() >= 3 => (token, name, ""),
                [token, name, _, groups] => (token, name, groups),
                _ => return Err(error(FORM)),
            };
            if token.is_empty() || name.is_empty() {
                return Err(error("the token and the user cannot be empty"));
            }
            let groups = groups.split(',').map(str::trim).filter(|group| !group.is_empty()).map(String::from).collect();
            if tokens.0.insert(hash(token), Arc::new(User { name: name.into(), groups })).is_some() {
                return Err(error("an earlier line has the same token"));
            }
        }
        Ok(tokens)
    }

    /// Removes the credential from `headers`, so that nothing later can pass it on.
    pub(crate) fn authenticate(&self, headers: &mut HeaderMap) -> Result<Arc<User>, ApiError> {
        let header = headers.remove(AUTHORIZATION);
        let credential = header.as_ref().and_then(|header| header.to_str().ok()?.trim().split_once(' '));
        let token =
            credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        let user = token.and_then(|token| self.0.get(&hash(token))).cloned();
        let user = user.ok_or_else(|| {
            ApiError::unauthorized("give a valid bearer token, such as the one in the data folder's kubeconfig")
        })?;
        if headers.keys().any(|name| name.as_str().starts_with("impersonate-")) {
            return Err(ApiError::bad_request("this server does not impersonate; leave out --as"));
        }
        Ok(user)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(tokens: &Tokens, header: &str) -> Result<Scope, u16> {
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, header.parse().unwrap())]);
        tokens.authenticate(&mut headers).and_then(|user| user.authorize()).map_err(|error| error.code.as_u16())
    }

    #[test]
    fn only_administrators_are_let_in() {
        let tokens = Tokens::parse("# staff\r\nroot,ops,1,\"dev, system:masters\"\r\n\r\nguest,dev,2,,\r\n").unwrap();
        assert_eq!(scope(&tokens, "bearer root"), Ok(Scope::Everything));
        assert_eq!(scope(&tokens, "Bearer guest"), Err(403));
        for header in ["Bearer other", "Bearer ", "Basic root", "root"] {
            assert_eq!(scope(&tokens, header), Err(401), "{header}");
        }
    }

    #[test]
    fn a_bad_line_is_named_without_its_token() {
        for text in [
            "a,b,1\nsesame,ops",
            "a,b,1\nsesame,ops,1,dev,system:masters",
            "sesame,b,1\nsesame,c,2",
            "a,b,1\n,sesame,2",
        ] {
            let message = Tokens::parse(text).err().unwrap().to_string();
            assert!(message.starts_with("line 2: ") && !message.contains("sesame"), "{message}");
        }
    }
}
