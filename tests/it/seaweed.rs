//! A real S3 server on loopback: SeaweedFS, whose `weed` must be on the path. The benchmarks use it too.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub(crate) const KEY_ID: &str = "AKIAOFTHETESTS";
pub(crate) const SECRET: &str = "secret-of-the-tests";

/// It has one bucket, `art`.
pub(crate) struct Seaweed {
    pub(crate) address: SocketAddr,
    server: Child,
    _folder: tempfile::TempDir,
}

impl Seaweed {
    pub(crate) fn start() -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let credentials = serde_json::json!([{ "accessKey": KEY_ID, "secretKey": SECRET }]);
        let user = serde_json::json!({ "name": "artist", "credentials": credentials, "actions": ["Admin"] });
        fs::write(
            folder.path().join("users.json"),
            serde_json::json!({ "identities": [user] }).to_string(),
        )?;

        let mut command = Command::new("weed");
        command.args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-master.raftHashicorp",
        ]);
        command.args([
            "-master.volumeSizeLimitMB=256",
            "-volume.max=100",
            "-s3",
            "-s3.config=users.json",
            "-s3.port.iceberg=0",
        ]);
        let (mut free, mut addresses) = (Vec::new(), Vec::new());
        for service in ["s3", "master", "volume", "filer"] {
            for port in ["port", "port.grpc"] {
                free.push(TcpListener::bind("127.0.0.1:0")?);
                addresses.push(free[addresses.len()].local_addr()?);
                command.arg(format!("-{service}.{port}={}", addresses[free.len() - 1].port()));
            }
        }
        drop(free);
        let server =
            command.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        // Its tools take the two ports of a service as one name.
        let (address, master, grpc) = (addresses[0], addresses[2], addresses[3].port());
        let seaweed = Self { address, server, _folder: folder };

        // It makes no volume for its first 15 s, and holds back writes meanwhile.
        std::thread::sleep(Duration::from_secs(18));
        let start = Instant::now();
        while TcpStream::connect(address).is_err() || !has_volume(master).unwrap_or(false) {
            if start.elapsed() > Duration::from_secs(120) {
                return Err(io::Error::other("SeaweedFS did not start"));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        let mut shell = Command::new("weed");
        shell
            .args(["shell", &format!("-master={master}.{grpc}")])
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        let mut shell = shell.spawn()?;
        shell
            .stdin
            .take()
            .map_or(Ok(()), |mut it| it.write_all(b"s3.bucket.create -name art\n"))?;
        shell.wait()?;
        Ok(seaweed)
    }
}

impl Drop for Seaweed {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// A write would hang until it has.
fn has_volume(master: SocketAddr) -> io::Result<bool> {
    let (mut stream, mut answer) = (TcpStream::connect(master)?, String::new());
    stream.write_all(b"GET /dir/assign?collection=art HTTP/1.0\r\n\r\n")?;
    stream.read_to_string(&mut answer)?;
    Ok(answer.contains(r#""fid":"#))
}

/// Points a command at a server, and at no bucket or proxy of the user's.
pub(crate) fn connect(command: &mut Command, server: SocketAddr) -> &mut Command {
    for (name, _) in std::env::vars_os().filter(|it| it.0.as_encoded_bytes().starts_with(b"AWS_")) {
        command.env_remove(name);
    }
    command.env("AWS_ENDPOINT_URL", format!("http://{server}")).env("NO_PROXY", "127.0.0.1");
    command.env("AWS_ACCESS_KEY_ID", KEY_ID).env("AWS_SECRET_ACCESS_KEY", SECRET)
}
