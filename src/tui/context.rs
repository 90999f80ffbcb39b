//! What every screen shares: the session's settings, and the way to ask for things to be done.

use std::time::Duration;

use crossterm::event::Event;
use jiff::civil::Date;

use super::{App, Setup, action::Action, drafts::Drafts, keymap::Keymap, screen::Screen};
use crate::{
    agents::repo::{Push, due_pushes},
    model::{Caller, Error, Result, TaskNumber, Timestamp},
    ops::{
        Command, Handle, Query,
        board::{GetVocabulary, Vocabulary},
        delivery::Visit,
        task::Terms,
    },
    render::{Theme, task::Canvas},
    workspace::{Alert, Config, Home, local_date},
};

/// What to do with an answer, back on the drawing thread.
pub type Then = Box<dyn FnOnce(&mut App) + Send>;
pub type Job = Box<dyn FnOnce(&mut Handle) -> Then + Send>;
pub type Chore = Box<dyn FnOnce() -> Result<()> + Send>;

pub enum Msg {
    Input(Event),
    Reply(Then),
    /// The database has been written to.
    Changed,
    /// The board cannot be watched any more, and why; or it can again.
    Link(Option<Error>),
    /// Only time has passed.
    Tick,
}

pub enum Effect {
    Read(Job),
    /// Writes have a connection of their own, so that waiting for the lock never holds up a read.
    Write(Job),
    /// Work on local files. A chore that is still waiting gives way to a later one of the same name.
    Chore(String, Chore),
    /// Hands the terminal to the user's editor.
    Edit(String, Box<dyn FnOnce(Result<String>) -> Then + Send>),
    /// Slow work that needs no database, on a thread of its own.
    Compute(Box<dyn FnOnce() -> Then + Send>),
    Copy(String),
    Announce(Alert, String),
    Suspend,
    Quit,
}

pub(super) enum Notice {
    Done {
        text: String,
        until: Timestamp,
    },
    /// It stays until the next key.
    Failed(Error),
}

pub(super) struct Context {
    pub caller: Caller,
    pub config: Config,
    pub home: Home,
    pub theme: Theme,
    pub keymap: Keymap,
    pub drafts: Drafts,
    pub vocabulary: Vocabulary,
    pub now: Timestamp,
    /// What tells this board from others that are open.
    pub visitor: String,
    pub notice: Option<Notice>,
    /// The link to a board on another machine is down.
    pub is_offline: bool,
    pub pushes: usize,
    /// How many writes are under way, and since when.
    pub writes: usize,
    pub writing_since: Timestamp,
    /// Rises when a write starts or ends. A read from an earlier epoch may not show it.
    pub epoch: u64,
    /// How many reads must come back before further keys make sense.
    pub awaited: usize,
    pub effects: Vec<Effect>,
    pub deferred: Vec<Then>,
}

impl Context {
    pub fn new(Setup { caller, config, home, has_color }: Setup, now: Timestamp) -> Self {
        let (keymap, mut faults) = Keymap::new(&config.keys);
        let mut theme = Theme::new(has_color);
        for (tone, color) in &config.colors {
            faults.extend(
                theme
                    .recolor(tone, &color.0.join(" "))
                    .err()
                    .map(|error| error.at(format_args!("[colors] {tone}"))),
            );
        }
        let count = faults.len();
        let notice = faults
            .into_iter()
            .next()
            .map(|first| if count > 1 { first.at(format_args!("1 of {count} mistakes")) } else { first });
        Self {
            drafts: Drafts::load(home.drafts_folder()),
            notice: notice.map(|fault| Notice::Failed(fault.at("config"))),
            caller,
            config,
            home,
            theme,
            keymap,
            vocabulary: Vocabulary::default(),
            now,
            visitor: format!("{}-{}", std::process::id(), now.0),
            is_offline: false,
            writes: 0,
            pushes: 0,
            writing_since: now,
            epoch: 0,
            awaited: 0,
            effects: Vec::new(),
            deferred: Vec::new(),
        }
    }

    pub fn canvas(&self, width: u16) -> Canvas<'_> {
        Canvas {
            theme: &self.theme,
            width: width.into(),
            now: self.now,
            today: self.today(),
            formats_markdown: true,
        }
    }

    pub fn today(&self) -> Date {
        local_date(self.now)
    }

    pub fn terms(&self) -> Terms<'_> {
        Terms { me: &self.caller.actor, today: self.today(), saved: &self.config.filters }
    }

    pub fn key(&self, action: Action) -> String {
        self.keymap.first_key(action)
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Done { text: text.into(), until: self.now.plus(Duration::from_secs(5)) });
    }

    /// Says what was done, and how to take it back.
    pub fn confirm(&mut self, text: impl std::fmt::Display) {
        self.say(format!("{text} · {} undoes", self.key(Action::Undo)));
    }

    pub fn fail(&mut self, error: Error) {
        self.notice = Some(Notice::Failed(error));
    }

    /// Runs once the present message has been handled, when the whole app can be reached.
    pub fn later(&mut self, then: impl FnOnce(&mut App) + Send + 'static) {
        self.deferred.push(Box::new(then));
    }

    pub fn open(&mut self, screen: impl Screen) {
        self.later(|app| app.open(screen));
    }

    pub fn read_with<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Handle, &Caller) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        let job = self.job(work, then);
        self.effects.push(Effect::Read(job));
    }

    /// A failure is shown, and `then` is not run.
    pub fn read<Q: Query>(&mut self, query: Q, then: impl FnOnce(&mut App, Q::Reply) + Send + 'static) {
        self.read_with(|handle, caller| handle.read(caller, query), |app, reply| app.on_success(reply, then));
    }

    /// Reads what a screen needs before it can open. Keys typed meanwhile are kept for that screen.
    pub fn prepare<Q: Query>(&mut self, query: Q, then: impl FnOnce(&mut App, Q::Reply) + Send + 'static) {
        self.prepare_with(|handle, caller| handle.read(caller, query), then);
    }

    pub fn prepare_with<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Handle, &Caller) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.awaited += 1;
        let then = |app: &mut App, reply| {
            app.cx.awaited -= 1;
            app.on_success(reply, then);
        };
        self.read_with(work, then);
    }

    pub fn write_with<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Handle, &Caller) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        if self.writes == 0 {
            self.writing_since = self.now;
        }
        self.writes += 1;
        self.epoch += 1;
        let work =
            |handle: &mut Handle, caller: &Caller| Ok((work(handle, caller), due_pushes(handle, caller)));
        let job = self.job(work, |app, written| {
            let (reply, pushes) = written.unwrap_or_else(|error| (Err(error), Vec::new()));
            pushes.into_iter().for_each(|push| app.cx.push(push));
            app.cx.writes -= 1;
            app.cx.epoch += 1;
            app.written(reply.is_ok());
            then(app, reply);
            app.refresh();
        });
        self.effects.push(Effect::Write(job));
    }

    /// A failure is shown, and `then` is not run.
    pub fn write<C: Command>(&mut self, command: C, then: impl FnOnce(&mut App, C::Reply) + Send + 'static) {
        self.write_with(
            |handle, caller| handle.write(caller, command),
            |app, reply| app.on_success(reply, then),
        );
    }

    fn push(&mut self, push: Push) {
        let home = self.home.clone();
        self.pushes += 1;
        self.effects.push(Effect::Compute(Box::new(move || {
            let outcome = push.send(&home);
            Box::new(|app| app.pushed(outcome.map(drop)))
        })));
    }

    /// Tells other testers which task is open here. If that fails, nothing of the user's is lost.
    pub fn visit(&mut self, task: Option<TaskNumber>) {
        let visit = Visit { visitor: self.visitor.clone(), task };
        let job = self.job(|handle, caller| handle.write(caller, visit), |_, _| {});
        self.effects.push(Effect::Write(job));
    }

    /// Writes, and confirms it with `text`.
    pub fn change(&mut self, command: impl Command, text: impl Into<String>) {
        let text = text.into();
        self.write(command, |app, _| app.cx.confirm(text));
    }

    fn job<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Handle, &Caller) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) -> Job {
        let caller = self.caller.clone();
        Box::new(move |handle| {
            let reply = work(handle, &caller);
            Box::new(|app| then(app, reply))
        })
    }

    pub fn load_vocabulary(&mut self) {
        self.read(GetVocabulary {}, |app, vocabulary| app.cx.vocabulary = vocabulary);
    }
}
