//! The screens that can be opened from anywhere, and the other actions that work anywhere.

mod docs;
mod feed;
mod inbox;
mod insights;
mod memory;
mod reader;

pub(super) use reader::Reader;

use super::{
    App, Effect,
    action::{Action, Scope},
    screen::Flow,
    task::TaskPane,
    widgets::{Choice, Picker},
};
use crate::ops::{
    project::ListProjects,
    undo::{Redo, Replayed, Undo},
};

pub(super) fn act(app: &mut App, action: Action) -> Flow {
    match action {
        Action::Undo => app.cx.write(Undo {}, replayed),
        Action::Redo => app.cx.write(Redo {}, replayed),
        Action::Suspend => app.cx.effects.push(Effect::Suspend),
        Action::Help => reader::help(app),
        Action::Palette => palette(app),
        Action::Jump => jump(app),
        Action::Project => switch_project(app),
        Action::Walk => app.start_walk(),
        Action::Memory | Action::Docs | Action::Feed | Action::Inbox | Action::Insights => {
            // These take the whole screen, and going back from one leads to the board.
            app.screens.clear();
            let project = app.board.project().map(|project| project.id);
            match action {
                Action::Memory => app.open(memory::MemoryScreen::new(project)),
                Action::Docs => app.open(docs::DocsScreen::new(project)),
                Action::Feed => app.open(feed::Feed::new()),
                Action::Inbox => app.open(inbox::InboxScreen::new()),
                _ => insights::open(app),
            }
        }
        _ => return Flow::Pass,
    }
    Flow::Done
}

fn replayed(app: &mut App, reply: Replayed) {
    reply.task.filter(|_| app.screens.is_empty()).into_iter().for_each(|task| app.board.select(task));
    app.cx.say(reply.message);
}

fn palette(app: &mut App) {
    let mut usable = app.cx.keymap.usable(&app.scopes());
    usable.retain(|found| found.scope != Scope::Moving && found.action != Action::Palette);
    let choices: Vec<_> = usable
        .iter()
        .map(|found| Choice::new(found.action, found.help).note(app.cx.keymap.all_keys(found.action)))
        .collect();
    app.open(Picker::new("Actions", choices, |app, name| {
        if let Ok(action) = name.parse() {
            app.act(action);
        }
    }));
}

fn jump(app: &mut App) {
    let picker = Picker::new("Find a task", [], |app, task| {
        if let Ok(task) = task.parse() {
            app.board.select(task);
            TaskPane::show(app, task);
        }
    });
    app.open(picker.with_tasks(Vec::new(), Vec::new()));
}

fn switch_project(app: &mut App) {
    app.cx.prepare(ListProjects::default(), |app, list| {
        let current = app.board.project().map(|project| project.id);
        let projects = list.projects.iter().map(|project| {
            Choice::new(&project.alias, &project.name)
                .note(&project.alias)
                .checked(Some(project.id) == current)
        });
        let choices: Vec<_> =
            projects.chain([Choice::new("", "All projects").checked(current.is_none())]).collect();
        app.open(Picker::new("Switch project", choices, |app, alias| {
            app.cx.caller.project.named = Some(alias.to_owned());
            app.screens.clear();
            app.board.rescope();
        }));
    });
}
