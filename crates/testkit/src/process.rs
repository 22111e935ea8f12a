//! Child processes, folders and ports that are given back however the test ends.

use std::{
    ffi::OsStr,
    fs,
    net::{Ipv4Addr, TcpListener, UdpSocket},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{Attempt, eventually};

/// A shell that runs a script if this process ends without dropping it.
///
/// It waits on a pipe that only we hold. Linux's parent-death signal would not do: it fires when the
/// spawning *thread* ends, and each test is a thread.
struct LastWill(Child);

impl LastWill {
    fn new(script: &str, argument: impl AsRef<OsStr>) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r _; {script}"), "sh"]).arg(argument);
        // In a group of its own, it survives the Ctrl-C that ends the test.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(shell.spawn().expect("/bin/sh starts"))
    }
}

impl Drop for LastWill {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A background program whose output goes to a file. It is killed when dropped.
pub struct Process {
    child: Child,
    name: String,
    log: PathBuf,
    will: Option<LastWill>,
}

impl Process {
    /// Starts `command`, appending what it prints to `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let name = command.get_program().display().to_string();
        let output = || fs::File::options().create(true).append(true).open(log).expect("the log file opens");
        let child = command.stdin(Stdio::null()).stdout(output()).stderr(output()).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let will = Some(LastWill::new(r#"kill -KILL "$1""#, child.id().to_string()));
        Self { child, name, log: log.to_owned(), will }
    }

    /// If the test is killed, sends this signal, such as `QUIT`, in place of `KILL`: for a program that
    /// holds something outside its folder.
    pub fn when_orphaned(mut self, signal: &str) -> Self {
        self.will = Some(LastWill::new(&format!(r#"kill -{signal} "$1""#), self.pid().to_string()));
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// How it ended, if it has.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("a child can be waited for")?;
        // The id may now be given to another process.
        self.will = None;
        Some(status)
    }

    /// Polls `ready` until it succeeds. If the program ends first, the error has the end of its log.
    pub fn wait_until<A: Attempt>(&mut self, mut ready: impl FnMut() -> A) -> Result<A::Value, String> {
        eventually(&format!("{} is ready", self.name), || match self.exit_status() {
            Some(status) => Ok(Err(format!("{} ended with {status}:\n{}", self.name, self.log_tail()))),
            None => ready().outcome().map(Ok).map_err(|last| format!("{last}\n{}", self.log_tail())),
        })
    }

    /// Sends SIGTERM and waits for the end.
    pub fn stop(&mut self) -> ExitStatus {
        self.end_with(Signal::TERM)
    }

    pub(crate) fn end_with(&mut self, signal: Signal) -> ExitStatus {
        if self.exit_status().is_none() {
            _ = kill_process(Pid::from_child(&self.child), signal);
        }
        eventually(&format!("{} stops", self.name), || self.exit_status())
    }

    /// Sends SIGKILL and waits for the end.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        self.will = None;
        _ = self.child.wait();
    }

    /// The last lines that it printed.
    pub fn log_tail(&self) -> String {
        let log = fs::read(&self.log).unwrap_or_default();
        let tail = String::from_utf8_lossy(&log[log.len().saturating_sub(16 << 10)..]);
        let lines: Vec<_> = tail.lines().collect();
        lines[lines.len().saturating_sub(40)..].join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A temporary folder.
pub struct Folder {
    dir: TempDir,
    _will: LastWill,
}

impl Folder {
    pub fn create() -> Self {
        let dir = TempDir::with_prefix("portolan-").expect("a temporary folder can be made");
        // The pause lets the programs that write there be killed first.
        let will = LastWill::new(r#"sleep 2; rm -rf -- "$1""#, dir.path());
        Self { dir, _will: will }
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    /// Writes a file in the folder and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        fs::write(&path, contents).unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }
}

/// A loopback TCP port that stays ours while its server is stopped.
///
/// It lies below the range that outgoing connections draw from, and the UDP port of the same number
/// is held as a lock against other tests, in any process.
pub struct Port {
    number: u16,
    _lock: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let reserve = |number| {
            let lock = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self { number, _lock: lock })
        };
        let mut random = fastrand::Rng::new();
        (0..1000).find_map(|_| reserve(random.u16(10_000..32_768))).expect("a loopback port is free")
    }

    pub fn number(&self) -> u16 {
        self.number
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.number)
    }
}

/// A command that sees none of the user's configuration, credentials or proxies.
pub(crate) fn isolated(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}
