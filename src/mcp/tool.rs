//! What a tool is: a flat struct of arguments that turns into requests.

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    agents::repo::due_pushes,
    model::{Actor, ActorKind, Caller, Error, ErrorCode, Priority, Result, text},
    ops::{Command, Handle, Query},
    workspace::{Setup, Workspace},
};

/// The board as tools reach it. It is opened at the first call, so that a server may start before there is one.
pub(super) struct Board {
    pub workspace: Workspace,
    /// Whom the server was started for.
    usual: Caller,
    /// Whom the present call is for.
    pub caller: Caller,
    pub setup: Setup,
    handle: Option<Handle>,
    pushes: Vec<std::thread::JoinHandle<()>>,
}

impl Drop for Board {
    fn drop(&mut self) {
        self.pushes.drain(..).for_each(|push| drop(push.join()));
    }
}

impl Board {
    pub fn new(workspace: Workspace) -> Result<Self> {
        let caller = workspace.caller()?;
        Ok(Self {
            workspace,
            usual: caller.clone(),
            caller,
            setup: Setup::Never,
            handle: None,
            pushes: Vec::new(),
        })
    }

    /// Starts a call.
    pub fn act_as(&mut self, actor: Actor) {
        self.setup = Setup::Never;
        let unconfirmed = self.usual.unconfirmed && actor.kind == ActorKind::Human;
        self.caller = Caller {
            unconfirmed,
            claim: self.workspace.claim_here(&actor, unconfirmed),
            actor,
            ..self.usual.clone()
        };
    }

    /// `*` means all projects.
    pub fn project(&mut self, project: Option<String>) -> &mut Self {
        if let Some(name) = project {
            self.caller.project.named = Some(if name == "*" { String::new() } else { name });
        }
        self
    }

    pub fn handle(&mut self) -> Result<(&mut Handle, &Caller)> {
        let handle = self.handle.take().map_or_else(|| self.workspace.open(self.setup), Ok)?;
        handle.access().pin(&mut self.caller);
        Ok((self.handle.insert(handle), &self.caller))
    }

    pub fn read<Q: Query>(&mut self, query: Q) -> Result<Q::Reply> {
        self.handle().and_then(|(handle, caller)| handle.read(caller, query))
    }

    pub fn write<C: Command>(&mut self, command: C) -> Result<C::Reply> {
        self.handle().and_then(|(handle, caller)| handle.write(caller, command))
    }

    /// Pushes what the last call has made due, in the background.
    pub fn start_pushes(&mut self) {
        let due = self.handle.as_mut().map(|handle| due_pushes(handle, &self.caller)).unwrap_or_default();
        for push in due {
            let home = self.workspace.home.clone();
            // Standard error is the server's log.
            let send = move || {
                push.send(&home)
                    .err()
                    .into_iter()
                    .for_each(|error| eprintln!("{}", text::line(&error.message)))
            };
            self.pushes.push(std::thread::spawn(send));
        }
    }

    pub fn answer(&mut self, query: impl Query) -> Result<String> {
        reply(&self.read(query)?)
    }

    pub fn apply(&mut self, command: impl Command) -> Result<String> {
        reply(&self.write(command)?)
    }
}

pub(super) fn reply(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| {
        Error::new(ErrorCode::Failed, format!("cannot write the reply: {cause}"), "report this fault")
    })
}

type Arguments = Map<String, Value>;
type Run = Box<dyn Fn(&mut Board, Arguments) -> Result<String> + Send + Sync>;

pub(super) struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub writes: bool,
    schema: fn() -> Schema,
    run: Run,
}

impl Tool {
    /// `run` gives the reply as JSON.
    pub fn reading<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&mut Board, A) -> Result<String>,
    ) -> Self {
        let run = move |board: &mut Board, arguments| {
            let parsed = serde_path_to_error::deserialize(Value::Object(arguments));
            let named = |path: String| if path == "." { String::new() } else { format!("{path}: ") };
            run(
                board,
                parsed.map_err(|cause| {
                    Error::invalid(
                        format!("{}{}", named(cause.path().to_string()), cause.inner()),
                        "see the tool's schema",
                    )
                })?,
            )
        };
        let schema = || {
            SchemaSettings::draft2020_12()
                .with(|settings| settings.inline_subschemas = true)
                .into_generator()
                .into_root_schema_for::<A>()
        };
        Self { name, description, writes: false, schema, run: Box::new(run) }
    }

    pub fn writing<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&mut Board, A) -> Result<String>,
    ) -> Self {
        Self { writes: true, ..Self::reading(name, description, run) }
    }

    /// Flat, and with nothing that a client might reject or a model need not read.
    pub fn schema(&self) -> Map<String, Value> {
        let schema = (self.schema)();
        let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let properties: Map<_, _> =
            properties.map(|(name, property)| (name.clone(), plain_schema(property))).collect();
        let required = schema.get("required").map(|required| ("required".to_owned(), required.clone()));
        [("type".to_owned(), "object".into()), ("properties".to_owned(), properties.into())]
            .into_iter()
            .chain(required)
            .collect()
    }

    /// Models write numbers as texts and texts as numbers, and fill what they do not mean with `""` or null.
    pub fn call(&self, board: &mut Board, mut arguments: Arguments) -> Result<String> {
        arguments
            .retain(|name, value| !value.is_null() && value != "" && !(name == "priority" && value == 0));
        for (name, value) in &mut arguments {
            match (name.as_str(), &*value) {
                ("id" | "task_id" | "parent", Value::Number(number)) => *value = number.to_string().into(),
                ("priority", Value::String(text)) => *value = text.parse::<Priority>()?.number().into(),
                _ => {}
            }
        }
        (self.run)(board, arguments)
    }
}

fn plain_schema(property: &Value) -> Value {
    let without_null = |list: &Value| {
        list.as_array()
            .into_iter()
            .flatten()
            .filter(|item| !item.is_null() && *item != "null")
            .cloned()
            .collect::<Vec<_>>()
    };
    let keep = |(key, value): (&String, &Value)| {
        let value = match key.as_str() {
            "type" => without_null(value).pop().unwrap_or_else(|| value.clone()),
            "enum" => without_null(value).into(),
            "items" => plain_schema(value),
            "description" => value.clone(),
            _ => return None,
        };
        Some((key.clone(), value))
    };
    property.as_object().into_iter().flatten().filter_map(keep).collect()
}
