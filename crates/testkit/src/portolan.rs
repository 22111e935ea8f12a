//! Runs `portolan serve` as a user would, in a folder and on a port of its own.

use std::{
    ffi::{OsStr, OsString},
    fs,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use crate::{Client, Context, Folder, Kubectl, Port, Process, kubeconfig, process::isolated, wait::PATIENCE};

/// The path under which the fleet is served.
pub const FLEET: &str = "/apis/clusterpedia.io/v1beta1/resources";

#[must_use]
pub struct PortolanBuilder(Portolan);

impl PortolanBuilder {
    /// Adds arguments to `serve`.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env.push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Syncs these contexts: adds `--kubeconfig FILE --all-contexts`.
    pub fn contexts(self, contexts: &[Context]) -> Self {
        let file = self.0.folder.write("sources.kubeconfig", kubeconfig(contexts));
        self.args(["--kubeconfig".as_ref(), file.as_os_str(), "--all-contexts".as_ref()])
    }

    /// Starts it and waits for `/readyz`, which does not wait for live clusters to be synced.
    #[track_caller]
    pub fn start(mut self) -> Portolan {
        self.0.restart();
        self.0
    }

    /// The error has the exit status and the output of a server that refused to start.
    pub fn try_start(mut self) -> Result<Portolan, String> {
        self.0.launch()?;
        Ok(self.0)
    }
}

/// A Portolan server. If its test fails, the end of its log is printed.
pub struct Portolan {
    process: Option<Process>,
    client: Option<Client>,
    binary: PathBuf,
    args: Vec<OsString>,
    env: Vec<(String, OsString)>,
    port: Port,
    folder: Folder,
}

impl Portolan {
    /// In the `portolan` package's tests, `binary` is `env!("CARGO_BIN_EXE_portolan")`.
    pub fn builder(binary: impl AsRef<Path>) -> PortolanBuilder {
        PortolanBuilder(Self {
            process: None,
            client: None,
            binary: binary.as_ref().to_owned(),
            args: Vec::new(),
            env: Vec::new(),
            port: Port::reserve(),
            folder: Folder::create(),
        })
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.port.address())
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.join("data")
    }

    /// The kubeconfig that the server wrote.
    pub fn kubeconfig_path(&self) -> PathBuf {
        self.data_dir().join("kubeconfig")
    }

    /// An administrator's client for the server's root.
    pub fn client(&self) -> &Client {
        self.client.as_ref().expect("the server has been ready")
    }

    /// An administrator's client for the fleet: `fleet().get("/api/v1/pods")`.
    pub fn fleet(&self) -> Client {
        self.client().under(FLEET)
    }

    /// kubectl in the `fleet` context. Each call starts with an empty discovery cache.
    pub fn kubectl(&self) -> Kubectl {
        Kubectl::new(&self.kubeconfig_path())
    }

    /// The program with the server's environment and no arguments, for its other commands.
    pub fn command(&self) -> Command {
        self.with_environment(&self.binary)
    }

    fn with_environment(&self, program: &Path) -> Command {
        let mut command = isolated(program, self.folder.path());
        // The usual port belongs to whoever runs the tests.
        command.env("PORTOLAN_WEB_LISTEN", "none");
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().expect("the server runs").pid()
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// Makes its writes fail past this size in any file, as on a full disk, until `None` or a restart.
    #[cfg(target_os = "linux")]
    pub fn limit_file_size(&self, bytes: Option<u64>) {
        use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

        let usual = getrlimit(Resource::Fsize);
        let limit = Rlimit { current: bytes.or(usual.current), ..usual };
        prlimit(Pid::from_raw(self.pid().cast_signed()), Resource::Fsize, limit).expect("the server runs");
    }

    /// All that it has printed, over every restart.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join("log")).unwrap_or_default()).into_owned()
    }

    /// Sends SIGKILL and waits for the end.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Sends SIGTERM and waits for the end.
    pub fn stop(&mut self) -> ExitStatus {
        self.process.take().expect("the server runs").stop()
    }

    /// Starts it again with the same data, port and arguments, after a [`stop`](Self::stop) if it runs.
    #[track_caller]
    pub fn restart(&mut self) {
        if let Err(error) = self.launch() {
            panic!("{error}");
        }
    }

    /// As [`restart`](Self::restart), with `args` in place of all that the builder added.
    #[track_caller]
    pub fn restart_with(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.args = args.into_iter().map(|arg| arg.as_ref().to_owned()).collect();
        self.restart();
    }

    /// Starts it again, and kills it as soon as `is_time` is true of what it has printed since.
    pub fn kill_while_starting(&mut self, mut is_time: impl FnMut(&str) -> bool) {
        let (mut log, mut printed) = (fs::File::open(self.folder.join("log")).expect("it has run"), Vec::new());
        log.seek(SeekFrom::End(0)).expect("the log is a file");
        let (mut process, start) = (self.spawn(), Instant::now());
        while !is_time(&String::from_utf8_lossy(&printed)) {
            let goes_on = process.exit_status().is_none() && start.elapsed() < PATIENCE;
            assert!(goes_on, "the moment to kill it never came:\n{}", process.log_tail());
            // `eventually` would often look too late.
            thread::sleep(Duration::from_millis(1));
            log.read_to_end(&mut printed).expect("the log can be read");
        }
    }

    fn launch(&mut self) -> Result<(), String> {
        let mut process = self.spawn();
        self.client = Some(process.wait_until(|| self.connect())?);
        self.process = Some(process);
        Ok(())
    }

    fn spawn(&mut self) -> Process {
        if self.process.is_some() {
            self.stop();
        }
        // A write past `limit_file_size` must fail, and not end the process.
        let mut command = self.with_environment(Path::new("/bin/sh"));
        command.args(["-c", r#"trap "" XFSZ; exec "$0" "$@""#]).arg(&self.binary);
        command.args(["serve", "--listen", &self.port.address(), "--data-dir"]).arg(self.data_dir()).args(&self.args);
        Process::spawn(&mut command, &self.folder.join("log"))
    }

    fn connect(&self) -> Result<Client, String> {
        let read = |name| fs::read_to_string(self.data_dir().join(name)).map_err(|error| format!("{name}: {error}"));
        let ca = read("ca.crt")?;
        if !ca.contains("-----END CERTIFICATE-----") {
            return Err("ca.crt is not complete".to_owned());
        }
        let client = Client::new(&self.url(), &ca).with_token(read("admin.token")?.trim());
        client.check("/readyz")?;
        Ok(client)
    }
}

impl Drop for Portolan {
    fn drop(&mut self) {
        if let (true, Some(process)) = (thread::panicking(), &self.process) {
            eprintln!("The end of Portolan's log:\n{}", process.log_tail());
        }
    }
}
