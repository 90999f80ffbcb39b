//! What every request carries besides its own arguments.

use serde::{Deserialize, Serialize};

use super::{Actor, ActorKind, Error, ProjectChoice, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub actor: Actor,
    /// The actor is a person only by default, and the command came from a coding agent's shell.
    pub unconfirmed: bool,
    /// A server holds it to this actor, so what it leaves unsaid, such as its run, is no guard.
    #[serde(default)]
    pub is_pinned: bool,
    /// The agent run that this request belongs to.
    pub run: Option<String>,
    /// The claim that the checkout which the request comes from was prepared for.
    #[serde(default)]
    pub claim: Option<String>,
    /// A write that repeats an earlier request id gets the earlier reply, and is not applied again.
    pub request_id: Option<String>,
    pub project: ProjectChoice,
}

impl Caller {
    pub fn new(actor: Actor) -> Self {
        Self {
            actor,
            unconfirmed: false,
            is_pinned: false,
            run: None,
            claim: None,
            request_id: None,
            project: ProjectChoice::default(),
        }
    }

    /// The same caller, aimed at the project with this alias or id.
    pub fn in_project(mut self, project: impl ToString) -> Self {
        self.project.named = Some(project.to_string());
        self
    }

    pub fn is_person(&self) -> bool {
        self.actor.kind == ActorKind::Human && !self.unconfirmed
    }

    pub fn is_pinned_agent(&self) -> bool {
        self.is_pinned && self.actor.kind == ActorKind::Ai
    }

    /// Whether the caller is the agent of the run or the launch that holds a task.
    pub fn belongs_to(&self, holder_run: Option<&str>) -> bool {
        holder_run.is_some() && holder_run == self.run.as_deref().or(self.claim.as_deref())
    }

    /// Refuses `what`, as in "changing --close-by", to anyone but a person.
    pub fn require_person(&self, what: &str) -> Result<()> {
        if self.is_person() {
            return Ok(());
        }
        Err(self.refusal(format!("{what} is for people"), "ask a person to do it"))
    }

    /// A refusal for an agent. Someone who may be a person after all is told how to say so.
    pub fn refusal(&self, message: String, hint_for_agents: &str) -> Error {
        Error::refused(message, self.hint(hint_for_agents))
    }

    pub fn hint(&self, for_agents: &str) -> String {
        if self.unconfirmed {
            format!(
                "this is a coding agent's shell, where a person must pass --as human:NAME; an agent should {for_agents}"
            )
        } else {
            for_agents.to_owned()
        }
    }

    pub fn check_may_write(&self) -> Result<()> {
        match &self.run {
            Some(run) if self.actor.kind == ActorKind::Human => Err(Error::refused(
                format!("cannot act as {} inside the agent run {run}", self.actor),
                "pass --as ai:NAME",
            )),
            _ => Ok(()),
        }
    }
}
