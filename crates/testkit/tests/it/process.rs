//! Nothing that a test starts is left behind.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use portolan_testkit::{Folder, Portolan, Process, eventually};

fn is_running(pid: &str) -> bool {
    // A killed orphan stays a zombie where the first process reaps nothing, as in many containers.
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

#[test]
fn a_dropped_process_is_killed() {
    let folder = Folder::create();
    let process = Process::spawn(Command::new("sleep").arg("600"), &folder.join("log"));
    let pid = process.pid().to_string();
    assert!(is_running(&pid));
    drop(process);
    assert!(!is_running(&pid));
}

#[test]
fn a_killed_test_leaves_no_process_and_no_folder() {
    // The test starts itself again to play the victim, which reports what it made.
    if let Some(report) = env::var_os("VICTIM_REPORT") {
        let folder = Folder::create();
        let process = Process::spawn(Command::new("sleep").arg("600"), &folder.join("log"));
        fs::write(report, format!("{} {}", process.pid(), folder.path().display())).unwrap();
        loop {
            thread::park();
        }
    }
    let folder = Folder::create();
    let mut victim = Command::new(env::current_exe().unwrap());
    victim.arg("a_killed_test_leaves_no_process_and_no_folder").env("VICTIM_REPORT", folder.join("report"));
    let mut victim = Process::spawn(&mut victim, &folder.join("log"));
    let report = victim.wait_until(|| {
        let report = fs::read_to_string(folder.join("report")).ok()?;
        report.split_once(' ').map(|(pid, path)| (pid.to_owned(), PathBuf::from(path)))
    });
    let (pid, path) = report.unwrap();
    assert!(is_running(&pid) && path.exists());
    victim.kill();
    eventually("the process and the folder are gone", || !is_running(&pid) && !path.exists());
}

#[test]
fn a_server_that_refuses_to_start_is_reported_with_its_output() {
    let error = Portolan::builder(Path::new("/bin/sh")).try_start().err().unwrap();
    assert!(error.contains("ended with exit status") && error.contains("serve"), "{error}");
}
