//! Makes a server on loopback seem far away.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

/// A proxy that holds back all that a client sends. It runs until the program ends.
pub(super) fn proxy(server: SocketAddr, delay: Duration) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let connect = move |client: TcpStream| {
        let server = TcpStream::connect(server)?;
        for (from, to, delay) in [(&client, &server, delay), (&server, &client, Duration::ZERO)] {
            let (from, to) = (from.try_clone()?, to.try_clone()?);
            thread::spawn(move || forward(from, to, delay));
        }
        io::Result::Ok(())
    };
    thread::spawn(move || listener.incoming().try_for_each(|client| connect(client?)));
    Ok(address)
}

fn forward(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = from.read(&mut buffer)? {
        thread::sleep(delay);
        to.write_all(&buffer[..length])?;
    }
    to.shutdown(Shutdown::Write)
}
