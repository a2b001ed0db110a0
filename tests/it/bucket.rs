//! The shared cache in an S3 bucket: on a real server, and on ones that fail.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Barrier};
use std::thread;

use crate::cache::verify;
use crate::incremental::{model, project};
use crate::scratch::{Scratch, files};
use crate::seaweed::{KEY_ID, SECRET, Seaweed, connect};

const SOURCES: [&str; 2] = ["a/one.gltf", "b/two.gltf"];
const CACHE: &str = "s3://art/team/game";
const TOKEN: &str = "token-of-the-tests";

/// Gives the statuses, and the warnings that concern no source. Nothing may hold a credential.
fn build(
    checkout: &Scratch,
    server: SocketAddr,
    flags: &[&str],
    variables: &[(&str, &str)],
) -> (String, Vec<String>) {
    let mut command = checkout.command(&[&["build", "--json"], flags].concat());
    let run = connect(&mut command, server)
        .env("SPINNEY_CACHE", CACHE)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(run.status.success(), "{run:?}");
    let state = files(&checkout.path("out/.spinney/jobs")).into_values();
    for bytes in state.chain([run.stdout.clone(), run.stderr]) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(![KEY_ID, SECRET, TOKEN].iter().any(|it| text.contains(it)), "{text}");
    }
    verify(checkout, &run.stdout)
}

#[track_caller]
fn check_one_warning((statuses, warnings): (String, Vec<String>), expected: &str) {
    assert_eq!(statuses, "built built");
    assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{warnings:?}");
}

/// Answers each request's head with a status and a body.
fn server(answer: impl Fn(&str) -> (u16, String) + Send + Sync + 'static) -> SocketAddr {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            thread::spawn(move || {
                let mut lines =
                    BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
                let head =
                    Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty())).join("\n");
                let (status, body) = answer(&head);
                let fields =
                    format!("connection: close\r\netag: 1\r\ncontent-length: {}", body.len());
                _ = write!(stream, "HTTP/1.1 {status} X\r\n{fields}\r\n\r\n{body}");
                // Closing with the body unread would reset the connection.
                lines.count()
            });
        }
    });
    address
}

/// The answer to a look-up, with one entry or none.
fn listing(head: &str, has_entry: bool) -> String {
    let folder =
        head.split_once("prefix=").unwrap().1.split([' ', '&']).next().unwrap().replace("%2F", "/");
    let entry = format!(
        "<Contents><Key>{folder}{}</Key><Size>4</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>",
        "0".repeat(64)
    );
    format!("<ListBucketResult>{}</ListBucketResult>", if has_entry { &entry } else { "" })
}

#[test]
fn a_bucket_that_fails_costs_one_warning_that_quotes_nothing() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let echo =
        |head: &str| format!("<Error><Code>AccessDenied</Code><Message>{head}</Message></Error>");
    let is_look_up = |head: &str| head.contains("list-type=2");
    let never = |_: &str| loop {
        thread::park()
    };
    for (address, expected) in
        [
            (closed, "no connection"),
            (server(never), "too slow"),
            (server(move |head| (403, echo(head))), "may not do that"),
            (server(|head| (500, head.to_owned())), "status 500"),
            (server(|head| (200, format!("<html><p>{head}</html>"))), "not that of S3"),
            (
                server(move |head| {
                    if is_look_up(head) { (200, listing(head, false)) } else { (403, echo(head)) }
                }),
                "cannot write",
            ),
            (
                server(move |head| {
                    (200, if is_look_up(head) { listing(head, true) } else { "junk".into() })
                }),
                "is damaged",
            ),
        ]
    {
        check_one_warning(
            build(&project(&SOURCES), address, &[], &[("AWS_SESSION_TOKEN", TOKEN)]),
            expected,
        );
    }
}

#[test]
fn a_bucket_is_not_asked_without_credentials_or_without_need() {
    let (checkout, refusing) = (project(&SOURCES), server(|_| (403, String::new())));
    let unset = [("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", "")];
    check_one_warning(build(&checkout, refusing, &[], &unset), "there are no credentials");
    assert_eq!(build(&checkout, refusing, &[], &[]), ("fresh fresh".to_owned(), Vec::new()));

    let typed_in = format!("s3://{KEY_ID}:{SECRET}@art");
    check_one_warning(
        build(&project(&SOURCES), refusing, &["--cache", &typed_in], &[]),
        "must be s3://BUCKET",
    );
}

#[test]
fn look_ups_overlap_whatever_the_number_of_jobs() {
    let sources = Vec::from_iter((0..48).map(|number| format!("{number}.gltf")));
    let all_waiting = Barrier::new(sources.len());
    let address = server(move |head| {
        all_waiting.wait();
        (200, listing(head, false))
    });
    let checkout = project(&Vec::from_iter(sources.iter().map(String::as_str)));
    assert_eq!(
        build(&checkout, address, &["-j", "1", "--cache-mode", "read-only"], &[]).1,
        [""; 0]
    );
}

#[test]
#[ignore = "needs SeaweedFS"]
fn checkouts_share_a_real_bucket_and_prune_it() {
    let seaweed = Seaweed::start().unwrap();
    let check = |checkout: &Scratch, statuses: &str| {
        assert_eq!(build(checkout, seaweed.address, &[], &[]), (statuses.to_owned(), Vec::new()));
    };
    let edited = || {
        let checkout = project(&SOURCES);
        checkout.write("content/a/one.gltf", model("second"));
        checkout
    };
    check(&project(&SOURCES), "built built");
    check(&edited(), "built cached");
    // A bucket's times are whole seconds.
    thread::sleep(std::time::Duration::from_millis(1100));
    check(&project(&SOURCES), "cached cached");

    let refused = |flags: &[&str], variables: &[(&str, &str)]| {
        build(&project(&SOURCES), seaweed.address, flags, variables)
    };
    check_one_warning(
        refused(&[], &[("AWS_SECRET_ACCESS_KEY", "other")]),
        "AWS_SECRET_ACCESS_KEY is wrong",
    );
    check_one_warning(refused(&["--cache", "s3://other"], &[]), "no such bucket");

    let settings = Scratch::empty();
    settings.write("spinney.toml", format!("cache = '{CACHE}'"));
    let prune = |size: &str| {
        let mut command = settings.command(&["cache", "prune", "--max-size", size]);
        String::from_utf8(connect(&mut command, seaweed.address).output().unwrap().stdout).unwrap()
    };
    let all = prune("1GB");
    let kilobytes: f64 =
        all.split_once("kept: 3 (").unwrap().1.split_once(" kB").unwrap().0.parse().unwrap();
    assert!(prune(&format!("{}kB", kilobytes * 0.9)).contains("removed: 1 "));
    check(&project(&SOURCES), "cached cached");
    check(&edited(), "built cached");
    assert!(prune("0").contains("kept: 0 "));
    check(&project(&SOURCES), "built built");
}
