//! With `OVER_THE_WIRE=1`, the behaviour tests reach their boards through the remote handle.

use std::{
    io::{self, PipeWriter, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use backlog::{
    model::{Error, ErrorCode, Result, Timestamp},
    ops::{
        Handle, IfMissing, LocalBoard,
        wire::{self, Access, Connection, Dial, Hello, RemoteBoard},
    },
};

pub fn is_over_the_wire() -> bool {
    std::env::var_os("OVER_THE_WIRE").is_some()
}

/// A `BACKLOG_SSH` that starts the server right here, with these arguments.
pub fn stand_in_for_ssh(arguments: &str) -> String {
    format!(r#"sh -c 'exec "$0" serve --stdio {arguments}' {}"#, env!("CARGO_BIN_EXE_backlog"))
}

/// Serves from a thread, over pipes.
struct Pipes {
    database: PathBuf,
    now: Option<Timestamp>,
    loses_answers: Arc<AtomicBool>,
}

struct Answers(PipeWriter, Arc<AtomicBool>);

impl Write for Answers {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.load(Ordering::SeqCst) {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn local(path: &Path, now: Option<Timestamp>) -> LocalBoard {
    let mut board = LocalBoard::open(path, IfMissing::Create).unwrap();
    now.into_iter().for_each(|now| board.set_clock(move || now));
    board
}

impl Dial for Pipes {
    fn dial(&mut self) -> Result<Connection> {
        let [(requests, to), (from, answers)] = [(); 2].map(|()| io::pipe().unwrap());
        let (board, answers) =
            (local(&self.database, self.now), Answers(answers, self.loses_answers.clone()));
        std::thread::spawn(move || wire::serve(requests, answers, &Access::FULL, |_| Ok(board)));
        // A cause that will not pass, so that the client gives up at once.
        let end = Box::new(|| Error::new(ErrorCode::Failed, "the server ended", "see its panic"));
        Ok(Connection { from: Box::new(from), to: Box::new(to), end })
    }
}

fn remote(path: &Path, now: Option<Timestamp>, loses_answers: Arc<AtomicBool>) -> Handle {
    let (pipes, hello) = (
        Pipes { database: path.to_owned(), now, loses_answers },
        Hello { path: path.to_owned(), creates: false },
    );
    Handle::Remote(Box::new(RemoteBoard::connect(Box::new(pipes), hello).unwrap()))
}

/// Opens the board, or makes it. With `now`, its clock stands still.
pub fn handle(path: &Path, now: Option<Timestamp>) -> Handle {
    if is_over_the_wire() { remote(path, now, Arc::default()) } else { local(path, now).into() }
}

/// A remote handle, and a switch that makes its link break instead of answering.
pub fn flaky(path: &Path) -> (Handle, Arc<AtomicBool>) {
    let switch = Arc::<AtomicBool>::default();
    (remote(path, None, switch.clone()), switch)
}
