//! Listens on loopback, and turns away what does not come from the page.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::str::FromStr;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Context;
use oxhttp::Server;
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::page::Page;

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

/// Its values are numbers and commas, of which only the comma is ever escaped.
pub(super) struct Query(String);

impl Query {
    pub(super) fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        let mut pairs = self.0.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| *name == key)?.1.replace("%2C", ",").parse().ok()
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
    // The server does not tell which port it was given for 0, so one is found for it.
    let address = (TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|it| it.local_addr()))
        .with_context(cannot_listen)?;
    let (session, calls) = channel();
    let server = Server::new(move |request| {
        let Reply { status, media_type, body } = answer(request, &page, &session);
        Response::builder()
            .status(status)
            .header("content-type", media_type)
            .header("cache-control", "no-store")
            .header("content-security-policy", page.policy())
            .header("cross-origin-resource-policy", "same-origin")
            .header("x-content-type-options", "nosniff")
            .body(Body::from(body))
            .expect("the headers are plain ASCII")
    });
    server.bind(address).spawn().with_context(cannot_listen)?;
    Ok((address, calls))
}

fn answer(request: &Request<Body>, page: &Page, session: &Sender<Call>) -> Reply {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let path = request.uri().path();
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
    if request.method() != Method::GET {
        return Reply::text(StatusCode::METHOD_NOT_ALLOWED, "this server answers GET only");
    }
    page.file(path).unwrap_or_else(|| {
        let (reply, replies) = channel();
        let query = Query(request.uri().query().unwrap_or_default().to_owned());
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
