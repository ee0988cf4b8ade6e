//! What tower-lsp leaves to its users: ending on `exit`, and bearing with how clients write `params`.

use std::task::{Context, Poll};

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::Request;
use tower_lsp::{ClientSocket, LspService};
use tower_service::Service;

use crate::server::Server;

/// Above the default of 4, so that commands which wait for git never hold up an edit.
const MOST_REQUESTS_AT_ONCE: usize = 64;

/// How a conversation with an editor ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Orderly,
    /// With `exit` but no `shutdown`, for which the protocol asks an exit status of 1.
    Abrupt,
}

pub(crate) async fn run(service: LspService<Server>, socket: ClientSocket) -> Ending {
    let (on_exit, exited) = oneshot::channel();
    let service = Lifecycle { service, ending: Ending::Abrupt, on_exit: Some(on_exit) };
    let transport = tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket)
        .concurrency_level(MOST_REQUESTS_AT_ONCE);
    tokio::select! {
        biased;
        Ok(ending) = exited => ending,
        () = transport.serve(service) => Ending::Orderly,
    }
}

struct Lifecycle {
    service: LspService<Server>,
    ending: Ending,
    on_exit: Option<oneshot::Sender<Ending>>,
}

impl Service<Request> for Lifecycle {
    type Response = <LspService<Server> as Service<Request>>::Response;
    type Error = <LspService<Server> as Service<Request>>::Error;
    type Future = <LspService<Server> as Service<Request>>::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (method, id, mut params) = request.into_parts();
        tracing::debug!(%method, "received");
        match &*method {
            "shutdown" => (self.ending, params) = (Ending::Orderly, None),
            "exit" => drop(self.on_exit.take().map(|on_exit| on_exit.send(self.ending))),
            // Lua cannot tell an empty object from an empty array.
            name if name == "initialized" || name.starts_with("ralphLoop/") => {
                params = params.filter(Value::is_object).or(Some(json!({})));
            }
            _ => {}
        }
        let mut request = Request::build(method);
        if let Some(id) = id {
            request = request.id(id);
        }
        if let Some(params) = params {
            request = request.params(params);
        }
        self.service.call(request.finish())
    }
}
