//! etcd, kube-apiserver and, on request, kube-controller-manager. Pods never run; `kubelet` stands in for their streams.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    Client, Context, Folder, Identity, Kubectl, Port, Process,
    certificates::{Authority, new_key},
    kubeconfig,
    process::isolated,
    tools,
};

const TOKENS: &str = "admin,admin,1,system:masters\nalice,alice,2,developers\nbob,bob,3,developers\n";

/// File names are relative to the control plane's folder.
const API_SERVER_FLAGS: &[&str] = &[
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--client-ca-file=ca.crt",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--service-cluster-ip-range=198.18.0.0/16",
    "--service-account-issuer=https://localhost",
    "--service-account-key-file=accounts.pub",
    "--service-account-signing-key-file=accounts.key",
    "--disable-admission-plugins=ServiceAccount",
    "--requestheader-client-ca-file=proxy-ca.crt",
    "--requestheader-allowed-names=front-proxy",
    "--requestheader-username-headers=X-Remote-User",
    "--requestheader-group-headers=X-Remote-Group",
    "--requestheader-extra-headers-prefix=X-Remote-Extra-",
    "--proxy-client-cert-file=proxy.crt",
    "--proxy-client-key-file=proxy.key",
];

const CONTROLLER_FLAGS: &[&str] = &[
    "--kubeconfig=kubeconfig",
    "--secure-port=0",
    "--leader-elect=false",
    // At the default of 20, thousands of Deployments would take a quarter of an hour.
    "--kube-api-qps=500",
    "--kube-api-burst=500",
    // With no kubelet, these two would evict and delete every Pod that names a node.
    "--controllers=*,-node-lifecycle-controller,-pod-garbage-collector-controller",
    "--service-account-private-key-file=accounts.key",
    "--root-ca-file=ca.crt",
    "--flex-volume-plugin-dir=volume-plugins",
];

#[derive(Default)]
#[must_use]
pub struct ControlPlaneBuilder {
    controllers: bool,
    flags: Vec<String>,
    backup: Option<PathBuf>,
}

impl ControlPlaneBuilder {
    /// Adds kube-controller-manager: garbage collection, and Deployment to ReplicaSet to Pod.
    pub fn controllers(self) -> Self {
        Self { controllers: true, ..self }
    }

    /// Adds a flag to kube-apiserver, as `--name=value`.
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Starts with what [`ControlPlane::back_up`] saved.
    pub fn backup(self, folder: &Path) -> Self {
        Self { backup: Some(folder.to_owned()), ..self }
    }

    pub fn start(self) -> ControlPlane {
        let (folder, port, ca) = (Folder::create(), Port::reserve(), Authority::new("ca"));
        let proxy_ca = Authority::new("proxy-ca");
        write_credentials(&folder, &ca, &proxy_ca);
        let mut plane = ControlPlane {
            controllers: None,
            api_server: None,
            etcd: None,
            client: Client::new(&format!("https://{}", port.address()), &ca.pem()).with_token("admin"),
            kubectl: Kubectl::new(&folder.join("kubeconfig")),
            options: self,
            etcd_ports: [Port::reserve(), Port::reserve()],
            ca,
            proxy_ca,
            port,
            folder,
        };
        plane.folder.write("kubeconfig", kubeconfig(&[plane.context("test")]));
        plane.start_from(plane.options.backup.clone().as_deref());
        plane
    }
}

/// A running control plane. The bearer token `admin` may do anything; `alice` and `bob` are in the group
/// `developers` and have no rights.
pub struct ControlPlane {
    // Fields drop in this order: the programs, then their ports and files.
    controllers: Option<Process>,
    api_server: Option<Process>,
    etcd: Option<Process>,
    options: ControlPlaneBuilder,
    client: Client,
    kubectl: Kubectl,
    ca: Authority,
    proxy_ca: Authority,
    port: Port,
    etcd_ports: [Port; 2],
    folder: Folder,
}

impl ControlPlane {
    pub fn start() -> Self {
        Self::builder().start()
    }

    pub fn builder() -> ControlPlaneBuilder {
        ControlPlaneBuilder::default()
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.port.address())
    }

    pub fn ca_pem(&self) -> String {
        self.ca.pem()
    }

    /// A client certificate for `user`, in at most two groups.
    pub fn client_identity(&self, user: &str, groups: &[&str]) -> Identity {
        self.ca.client(user, groups)
    }

    /// A client certificate from the CA of the aggregation layer, whose own name is `front-proxy`.
    pub fn front_proxy_identity(&self, name: &str) -> Identity {
        self.proxy_ca.client(name, &[])
    }

    /// A serving certificate for `localhost` and `127.0.0.1`, from this control plane's CA.
    pub fn server_identity(&self) -> Identity {
        self.ca.server()
    }

    /// An administrator's context, for [`kubeconfig`].
    pub fn context(&self, name: &str) -> Context {
        Context::new(name, &self.url(), &self.ca_pem()).with_token("admin")
    }

    /// An administrator's kubeconfig, whose one context is `test`.
    pub fn kubeconfig_path(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    /// An administrator's client.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Runs kubectl as an administrator and returns its output. It must succeed.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        self.kubectl.run(args)
    }

    #[track_caller]
    pub fn apply(&self, yaml: &str) -> String {
        self.kubectl.apply(yaml)
    }

    /// Kills the API server and the controllers. etcd keeps the data.
    pub fn stop(&mut self) {
        self.controllers = None;
        self.api_server = None;
    }

    /// Starts the API server again, on the same port, stopping it first if it runs.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = self.command("kube-apiserver");
        command.arg(format!("--etcd-servers=http://{}", self.etcd_ports[0].address()));
        command.arg(format!("--secure-port={}", self.port.number())).args(API_SERVER_FLAGS).args(&self.options.flags);
        let mut api_server = Process::spawn(&mut command, &self.folder.join("kube-apiserver.log"));
        // The first namespaces are made in the background, and may come after readiness.
        let paths = ["/readyz", "/api/v1/namespaces/kube-system", "/api/v1/namespaces/default"];
        let ready = api_server.wait_until(|| paths.iter().try_for_each(|path| self.client.check(path)));
        ready.unwrap_or_else(|error| panic!("{error}"));
        self.api_server = Some(api_server);
        if self.options.controllers {
            let mut command = self.command("kube-controller-manager");
            let log = self.folder.join("kube-controller-manager.log");
            self.controllers = Some(Process::spawn(command.args(CONTROLLER_FLAGS), &log));
        }
    }

    /// Replaces the cluster by an empty one with the same address and CA, so that versions go backwards.
    pub fn rebuild(&mut self) {
        self.start_from(None);
    }

    /// Copies etcd's data into `folder`. The control plane restarts to do so.
    pub fn back_up(&mut self, folder: &Path) {
        self.stop();
        if let Some(mut etcd) = self.etcd.take() {
            etcd.stop();
        }
        copy_folder(&self.folder.join("etcd"), folder);
        self.start_etcd();
        self.restart();
    }

    /// As [`back_up`](Self::back_up), but as a snapshot of its disk would: etcd only pauses, and may lack its last writes.
    pub fn back_up_running(&self, folder: &Path) {
        let etcd = self.etcd.as_ref().and_then(|etcd| Pid::from_raw(etcd.pid().cast_signed())).expect("etcd runs");
        kill_process(etcd, Signal::STOP).expect("etcd is ours");
        copy_folder(&self.folder.join("etcd"), folder);
        kill_process(etcd, Signal::CONT).expect("etcd is ours");
    }

    /// Goes back to a backup: versions go backwards, but `kube-system` keeps its uid.
    pub fn restore(&mut self, folder: &Path) {
        self.start_from(Some(folder));
    }

    fn start_from(&mut self, backup: Option<&Path>) {
        self.stop();
        self.etcd = None;
        let data = self.folder.join("etcd");
        if data.exists() {
            fs::remove_dir_all(&data).expect("etcd's data can be removed");
        }
        if let Some(backup) = backup {
            copy_folder(backup, &data);
        }
        self.start_etcd();
        self.restart();
    }

    fn start_etcd(&mut self) {
        let [clients, peers] = self.etcd_ports.each_ref().map(Port::address);
        let mut command = self.command("etcd");
        command.args(["--data-dir=etcd", "--quota-backend-bytes=8000000000", "--unsafe-no-fsync"]).args([
            format!("--listen-client-urls=http://{clients}"),
            format!("--advertise-client-urls=http://{clients}"),
            format!("--listen-peer-urls=http://{peers}"),
        ]);
        // This etcd reports progress only on a timer. Without it the watch cache of a quiet type lags for good,
        // and a read or a watch that must be up to date fails with "Too large resource version".
        command.arg("--experimental-watch-progress-notify-interval=500ms");
        // Those reports wake a second thread far more often than it has work.
        command.env("GOMAXPROCS", "1");
        let mut etcd = Process::spawn(&mut command, &self.folder.join("etcd.log"));
        etcd.wait_until(|| std::net::TcpStream::connect(&clients)).unwrap_or_else(|error| panic!("{error}"));
        self.etcd = Some(etcd);
    }

    fn command(&self, program: &str) -> Command {
        let mut command = isolated(tools::program(program), self.folder.path());
        // With little data, Go's default would spend much of each start collecting garbage.
        command.current_dir(self.folder.path()).env("GOGC", "300");
        command
    }
}

fn write_credentials(folder: &Folder, ca: &Authority, proxy_ca: &Authority) {
    for (name, identity) in [("server", ca.server()), ("proxy", proxy_ca.client("front-proxy", &[]))] {
        folder.write(&format!("{name}.crt"), identity.certificate);
        folder.write(&format!("{name}.key"), identity.key);
    }
    let accounts = new_key();
    folder.write("accounts.key", accounts.serialize_pem());
    folder.write("accounts.pub", accounts.public_key_pem());
    folder.write("ca.crt", ca.pem());
    folder.write("proxy-ca.crt", proxy_ca.pem());
    folder.write("tokens.csv", TOKENS);
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).expect("the folder can be made");
    let status = Command::new("cp").arg("-R").arg(from.join(".")).arg(to).status().expect("cp starts");
    assert!(status.success(), "cannot copy {} to {}", from.display(), to.display());
}
