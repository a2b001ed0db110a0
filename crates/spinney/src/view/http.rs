//! Listens on loopback, and turns away what does not come from the page.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use http::StatusCode;
use httparse::Request;

use super::page::Page;

/// All ports of a host share their cookies, so a browser also sends those of other local servers.
/// It keeps about 180 of 4 KiB each.
const MOST_HEAD_BYTES: u64 = 1 << 20;
const MOST_HEADERS: usize = 256;
/// A browser opens connections ahead of need, and may never use them.
const IDLE_LIMIT: Duration = Duration::from_secs(60);

/// A request that only the session can answer.
pub(super) struct Call {
    pub(super) path: String,
    pub(super) query: Query,
    reply: Sender<Reply>,
}

impl Call {
    pub(super) fn finish(self, reply: Reply) {
        // The tab may have closed meanwhile.
        let _ = self.reply.send(reply);
    }
}

pub(super) struct Query(String);

impl Query {
    pub(super) fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        form_urlencoded::parse(self.0.as_bytes()).find(|(name, _)| name == key)?.1.parse().ok()
    }
}

pub(super) struct Reply {
    status: StatusCode,
    media_type: &'static str,
    body: Vec<u8>,
}

impl Reply {
    pub(super) fn ok(media_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, media_type, body: body.into() }
    }

    pub(super) fn binary(body: Vec<u8>) -> Self {
        Self::ok("application/octet-stream", body)
    }

    pub(super) fn text(status: StatusCode, message: &str) -> Self {
        Self { status, ..Self::ok("text/plain; charset=utf-8", message) }
    }

    pub(super) fn not_found() -> Self {
        Self::text(StatusCode::NOT_FOUND, "there is no such file")
    }
}

pub(super) fn serve(port: u16, page: Page) -> anyhow::Result<(SocketAddr, Receiver<Call>)> {
    let cannot_listen = || format!("cannot listen on port {port}; choose another with --port");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(cannot_listen)?;
    let address = listener.local_addr().with_context(cannot_listen)?;
    let (page, (session, calls)) = (Arc::new(page), channel());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (page, session) = (Arc::clone(&page), session.clone());
            // A connection that fails concerns only its own tab.
            let _ = thread::Builder::new().spawn(move || exchange(&stream, &page, &session));
        }
    });
    Ok((address, calls))
}

/// Answers one request, after which the connection closes.
fn exchange(mut stream: &TcpStream, page: &Page, session: &Sender<Call>) -> io::Result<()> {
    stream.set_read_timeout(Some(IDLE_LIMIT))?;
    stream.set_nodelay(true)?;
    let (mut reader, mut head) = (BufReader::new(stream.take(MOST_HEAD_BYTES)), Vec::new());
    while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = Request::new(&mut headers);
    let Reply { status, media_type, body } = match request.parse(&head) {
        Ok(parsed) if parsed.is_complete() => answer(&request, page, session),
        Ok(_) => Reply::text(StatusCode::BAD_REQUEST, "the headers are cut short, or over 1 MiB"),
        Err(cause) => Reply::text(StatusCode::BAD_REQUEST, &cause.to_string()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\n\
         connection: close\r\n\
         content-type: {media_type}\r\n\
         content-length: {}\r\n\
         cache-control: no-store\r\n\
         content-security-policy: {}\r\n\
         cross-origin-resource-policy: same-origin\r\n\
         x-content-type-options: nosniff\r\n\r\n",
        body.len(),
        page.policy(),
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}

fn answer(request: &Request<'_, '_>, page: &Page, session: &Sender<Call>) -> Reply {
    let header = |name: &str| {
        let header = request.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(header.value).ok()
    };
    let target = request.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    if !header("host").is_some_and(is_loopback) {
        return Reply::text(
            StatusCode::FORBIDDEN,
            "this server answers to 127.0.0.1 and localhost",
        );
    }
    // Another site may link to the page, but not set the server to work.
    if path != "/" && matches!(header("sec-fetch-site"), Some("cross-site" | "same-site")) {
        return Reply::text(StatusCode::FORBIDDEN, "this server answers its own page only");
    }
    if request.method != Some("GET") {
        return Reply::text(StatusCode::METHOD_NOT_ALLOWED, "this server answers GET only");
    }
    page.file(path).unwrap_or_else(|| {
        let (reply, replies) = channel();
        let query = Query(query.to_owned());
        let sent = session.send(Call { path: path.to_owned(), query, reply });
        let stopped = || Reply::text(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping");
        sent.ok().and_then(|()| replies.recv().ok()).unwrap_or_else(stopped)
    })
}

/// Any other name may be an attacker's, pointed at this machine. A tunnel may change the port.
fn is_loopback(host: &str) -> bool {
    let with_port = host.split_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = with_port.map_or(host, |(name, _)| name);
    name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
}
