//! With `OVER_THE_WIRE=1`, the behaviour tests reach their boards through the remote handle.

use std::{path::Path, sync::Arc};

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
struct Pipes(Arc<dyn Fn() -> LocalBoard + Send + Sync>);

impl Dial for Pipes {
    fn dial(&mut self) -> Result<Connection> {
        let [(requests, to), (from, replies)] = [(); 2].map(|()| std::io::pipe().unwrap());
        let open = self.0.clone();
        std::thread::spawn(move || wire::serve(requests, replies, &Access::FULL, |_| Ok(open())));
        let end = Box::new(|| Error::new(ErrorCode::Failed, "the server ended", "see its panic"));
        Ok(Connection { from: Box::new(from), to: Box::new(to), end })
    }
}

/// Opens the board, or makes it. With `now`, its clock stands still.
pub fn handle(path: &Path, now: Option<Timestamp>) -> Handle {
    let own = path.to_owned();
    let open = move || {
        let mut board = LocalBoard::open(&own, IfMissing::Create).unwrap();
        now.into_iter().for_each(|now| board.set_clock(move || now));
        board
    };
    if !is_over_the_wire() {
        return open().into();
    }
    let hello = Hello { path: path.to_owned(), creates: false };
    Handle::Remote(Box::new(RemoteBoard::connect(Box::new(Pipes(Arc::new(open))), hello).unwrap()))
}
