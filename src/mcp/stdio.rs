//! One message a line. The SDK's own transport drops a line that it cannot parse, which leaves
//! its sender waiting.

use std::{
    future::{Future, ready},
    io::{self, BufRead, Write},
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::Transport,
};
use serde::Deserialize;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

pub(super) struct Stdio(UnboundedReceiver<ClientJsonRpcMessage>);

/// What can be told of a message whose parameters are broken.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<String>,
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().lock().write_all(&line)
}

fn refuse(line: &[u8], cause: &serde_json::Error) -> io::Result<()> {
    let Envelope { id, method } = serde_json::from_slice(line).unwrap_or_default();
    let error = if cause.is_data() {
        ErrorData::invalid_request("Invalid request", None)
    } else {
        ErrorData::parse_error(cause.to_string(), None)
    };
    // A notification is never answered.
    if id.is_none() && method.is_some() { Ok(()) } else { write(&ServerJsonRpcMessage::error(error, id)) }
}

impl Stdio {
    pub fn open() -> Self {
        // Unbounded, since a script may write all its requests before it reads a reply.
        let (sender, receiver) = unbounded_channel();
        std::thread::spawn(move || {
            let lines =
                io::BufReader::new(crate::workspace::decoded(io::stdin())).split(b'\n').map_while(Result::ok);
            lines.filter(|line| !line.trim_ascii().is_empty()).all(|line| {
                match serde_json::from_slice(&line) {
                    Ok(message) => sender.send(message).is_ok(),
                    Err(cause) => refuse(&line, &cause).is_ok(),
                }
            })
        });
        Self(receiver)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
