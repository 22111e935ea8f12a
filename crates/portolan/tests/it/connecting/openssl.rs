//! Keys and certificates from OpenSSL, which comes with PostgreSQL. rcgen makes few of the forms that people have.

use std::fs;
use std::process::Command;

use portolan_testkit::{Folder, Identity, tools};

pub(super) const P256: &str = "ec -pkeyopt ec_paramgen_curve:P-256";
pub(super) const P384: &str = "ec -pkeyopt ec_paramgen_curve:P-384";
pub(super) const P521: &str = "ec -pkeyopt ec_paramgen_curve:P-521";

pub(super) struct OpenSsl {
    pub(super) folder: Folder,
}

impl OpenSsl {
    /// With an authority on P-521, in `ca.crt`.
    pub(super) fn new() -> Self {
        let openssl = Self { folder: Folder::create() };
        openssl.self_signed("ca", &format!("{P521} -subj /CN=ca"));
        openssl
    }

    pub(super) fn run(&self, arguments: &str) -> String {
        let mut command = Command::new(tools::program("openssl"));
        command.env("OPENSSL_CONF", "/dev/null").current_dir(self.folder.path()).args(arguments.split(' '));
        let output = command.output().unwrap();
        assert!(output.status.success(), "openssl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Writes `NAME.crt` and `NAME.key`. `options` start with the kind of key.
    pub(super) fn make(&self, name: &str, options: &str) -> Identity {
        self.run(&format!("req -noenc -keyout {name}.key -out {name}.crt -newkey {options}"));
        Identity { certificate: self.read(&format!("{name}.crt")), key: self.read(&format!("{name}.key")) }
    }

    pub(super) fn self_signed(&self, name: &str, options: &str) -> Identity {
        self.make(name, &format!("{options} -x509 -addext basicConstraints=critical,CA:true"))
    }

    /// The certificate is an administrator's.
    pub(super) fn issue(&self, name: &str, options: &str) -> Identity {
        self.make(name, &format!("{options} -subj /O=system:masters/CN={name} -CA ca.crt -CAkey ca.key"))
    }

    pub(super) fn path(&self, file: &str) -> String {
        self.folder.join(file).display().to_string()
    }

    pub(super) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }
}
