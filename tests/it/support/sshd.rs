//! A real sshd on loopback with throw-away keys, behind a relay that can delay or cut the link. The benchmark uses it too.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, mpsc::channel},
    thread,
    time::{Duration, Instant},
};

pub struct Sshd {
    pub folder: PathBuf,
    daemon: Child,
    port: u16,
    pub relay: Arc<Mutex<Relay>>,
}

#[derive(Default)]
pub struct Relay {
    pub round_trip: Duration,
    pub is_down: bool,
    /// The first time that this holds, what the server is sending is lost, and the link with it.
    pub cut_when: Option<Box<dyn Fn() -> bool + Send>>,
    /// Both ends of each connection so far.
    pub connections: Vec<[TcpStream; 2]>,
}

impl Relay {
    pub fn cut(&self) {
        self.connections.iter().flatten().for_each(|end| drop(end.shutdown(Shutdown::Both)));
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, relay: Arc<Mutex<Relay>>, is_reply: bool) {
    let (sender, delayed) = channel::<(Instant, Vec<u8>)>();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        for (due, bytes) in delayed {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes).ok();
        }
        to.shutdown(Shutdown::Write).ok();
    });
    thread::spawn(move || {
        let mut buffer = vec![0; 65536];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let mut relay = relay.lock().unwrap();
            if relay.cut_when.take_if(|holds| is_reply && holds()).is_some() {
                return relay.cut();
            }
            sender.send((Instant::now() + relay.round_trip / 2, buffer[..count].to_vec())).ok();
        }
    });
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn make_key(path: &Path) -> String {
    assert!(
        Command::new("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-C", "test", "-f"])
            .arg(path)
            .status()
            .unwrap()
            .success()
    );
    fs::read_to_string(path.with_extension("pub")).unwrap()
}

impl Sshd {
    /// Its sessions have `folder` for a home, and `program` on their path.
    pub fn start(folder: PathBuf, program: &Path) -> Self {
        fs::create_dir_all(&folder).unwrap();
        let (own_port, home, bin) = (listen().1, folder.display(), program.parent().unwrap().display());
        fs::write(folder.join("known_hosts"), format!("board {}", make_key(&folder.join("host")))).unwrap();
        let config = format!(
            "ListenAddress 127.0.0.1:{own_port}\nHostKey {home}/host\nAuthorizedKeysFile {home}/authorized_keys\nPidFile none\n\
             StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nMaxStartups 200\n\
             SetEnv HOME={home} PATH={bin}:/usr/bin:/bin\n"
        );
        fs::write(folder.join("sshd_config"), config).unwrap();
        let mut daemon = Command::new("/usr/sbin/sshd");
        let daemon = daemon.args(
            ["-D", "-f", "sshd_config", "-E", "sshd.log"]
                .map(|word| word.replace("sshd", &format!("{home}/sshd"))),
        );
        let mut daemon = daemon.stdin(Stdio::null()).spawn().expect("this needs the OpenSSH server");
        while TcpStream::connect(("127.0.0.1", own_port)).is_err() {
            assert!(
                daemon.try_wait().unwrap().is_none(),
                "{:?}",
                fs::read_to_string(folder.join("sshd.log"))
            );
            thread::sleep(Duration::from_millis(10));
        }
        let ((listener, port), relay) = (listen(), Arc::<Mutex<Relay>>::default());
        let shared = relay.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten().filter(|_| !shared.lock().unwrap().is_down) {
                let Ok(server) = TcpStream::connect(("127.0.0.1", own_port)) else { return };
                let ends = || [client.try_clone().unwrap(), server.try_clone().unwrap()];
                shared.lock().unwrap().connections.push(ends());
                let ([from_client, to_server], [to_client, from_server]) = (ends(), ends());
                pass_on(from_client, to_server, shared.clone(), false);
                pass_on(from_server, to_client, shared.clone(), true);
            }
        });
        Self { folder, daemon, port, relay }
    }

    pub fn address(&self, database: &Path) -> String {
        format!("ssh://127.0.0.1:{}{}", self.port, database.display())
    }

    /// Makes a key, and lets it in by the line that `line_for` makes of its public file. Gives the `BACKLOG_SSH` that uses it.
    pub fn admit(&self, name: &str, line_for: impl FnOnce(&Path) -> String) -> String {
        let (key, home) = (self.folder.join(name), self.folder.display());
        make_key(&key);
        let mut admitted =
            fs::File::options().create(true).append(true).open(self.folder.join("authorized_keys")).unwrap();
        admitted.write_all(line_for(&key.with_extension("pub")).as_bytes()).unwrap();
        format!(
            "ssh -F none -i {home}/{name} -o IdentitiesOnly=yes -o HostKeyAlias=board -o UserKnownHostsFile={home}/known_hosts"
        )
    }
}

impl Drop for Sshd {
    /// The sessions and the clients' shared connections end with their links.
    fn drop(&mut self) {
        self.daemon.kill().ok();
        self.daemon.wait().ok();
        self.relay.lock().into_iter().for_each(|relay| relay.cut());
    }
}
