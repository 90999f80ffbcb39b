//! The tester's marks and decisions, and what is asked before each.

use super::WalkScreen;
use crate::{
    agents::repo,
    model::{Branch, Criterion, ErrorCode, Result, Task, TaskNumber, Verdict, text::count},
    ops::{
        delivery::{MarkCriterion, Reject, Seen, TaskReport},
        work::Complete,
    },
    tui::{
        App,
        context::Context,
        drafts::Base,
        widgets::{Choice, Field, Form, Picker},
    },
    workspace::Uploads,
};

fn mark(task: TaskNumber, one: &Criterion, verdict: Verdict) -> MarkCriterion {
    MarkCriterion {
        task: task.into(),
        number: one.number,
        text: Some(one.text.clone()),
        verdict,
        note: String::new(),
        file: None,
    }
}

fn go_on(app: &mut App) {
    app.with(|walk: &mut WalkScreen, cx| walk.next_criterion(cx));
}

pub(super) fn pass(task: TaskNumber, one: &Criterion, cx: &mut Context) {
    let mark = mark(task, one, Verdict::Pass);
    cx.write_with(
        |handle, caller| Uploads::default().send(handle, caller, mark),
        |app, marked| app.on_success(marked, |app, _| go_on(app)),
    );
}

pub(super) fn fail(report: &TaskReport, one: &Criterion, cx: &mut Context) {
    let task = report.number;
    let (mark, home) = (mark(task, one, Verdict::Fail), cx.home.clone());
    let said = one.mark.as_ref().map_or("", |mark| &mark.judgement.note);
    let fields = vec![
        Field::line("note", "What went wrong", said).placeholder("what you did, and what you saw"),
        Field::line("file", "A file", "").placeholder("a screenshot's path, if you have one"),
    ];
    let form =
        Form::new(format!("Fail {}: {}", one.number, one.text), fields, move |values, handle, caller| {
            let (mut uploads, path) = (Uploads::default(), values.get("file"));
            let file = (!path.trim().is_empty())
                .then(|| uploads.add(&home.existing_file(&path)?, None))
                .transpose()?;
            uploads.send(handle, caller, MarkCriterion { note: values.get("note"), file, ..mark.clone() })?;
            Ok(go_on)
        });
    cx.open(form.drafted(format!("fail-{}-{}", report.id, one.number), Base::default(), cx));
}

fn decided(app: &mut App, reply: Result<Task>, verdict: Verdict) {
    // The refusal says what changed, and the screen shows it, so the next try may go through.
    if reply.as_ref().is_err_and(|error| error.code == ErrorCode::Conflict) {
        app.with(|walk: &mut WalkScreen, _| walk.seen = None);
    }
    app.on_success(reply, |app, task| {
        app.with(|walk: &mut WalkScreen, _| walk.leave_decided(task.number, verdict));
        app.cx.confirm(if verdict == Verdict::Pass {
            format!("Accepted {}", task.number)
        } else {
            format!("Sent {} back", task.number)
        });
    });
}

fn marked(criteria: &[Criterion], verdict: Option<Verdict>) -> usize {
    criteria.iter().filter(|one| one.mark.as_ref().map(|mark| mark.judgement.verdict) == verdict).count()
}

#[derive(Clone)]
pub(super) struct Acceptance {
    pub task: TaskNumber,
    pub branches: Vec<Branch>,
    pub seen: Option<Seen>,
}

impl Acceptance {
    /// Offers the merge first, if there is something to merge.
    fn offer(self, cx: &mut Context) {
        if self.branches.is_empty() {
            return self.send(false, cx);
        }
        let (home, branches) = (cx.home.clone(), self.branches.clone());
        cx.prepare_with(
            move |_, _| repo::unmerged(&home, &branches),
            |app, unmerged| {
                let Some((_, base)) = unmerged.first() else { return self.send(false, &mut app.cx) };
                let choices = [
                    Choice::new("merge", format!("Merge it into {base}, and accept")),
                    Choice::new("accept", "Only accept it"),
                ];
                let title = format!("{} has a branch that is not merged", self.task);
                app.open(Picker::new(title, choices, move |app, answer| {
                    self.clone().send(answer == "merge", &mut app.cx)
                }));
            },
        );
    }

    fn send(self, merge: bool, cx: &mut Context) {
        let task = self.task;
        let (home, closing) =
            (cx.home.clone(), Complete { task: task.into(), note: String::new(), seen: self.seen });
        cx.write_with(
            move |handle, caller| repo::complete(handle, caller, &home, closing, merge),
            move |app, reply| {
                let merged = reply.as_ref().ok().and_then(|completed| completed.merged.first().cloned());
                decided(app, reply.map(|completed| completed.task), Verdict::Pass);
                // Undo would reopen the task, but not take the merge back, so it is not offered.
                merged.into_iter().for_each(|merged| {
                    app.cx.say(format!("Accepted {task}, and merged it into {}", merged.base))
                });
            },
        );
    }
}

pub(super) fn accept(acceptance: Acceptance, criteria: &[Criterion], cx: &mut Context) {
    let task = acceptance.task;
    let doubts = [
        (marked(criteria, Some(Verdict::Fail)), "failed criterion"),
        (marked(criteria, None), "unchecked criterion"),
    ];
    let doubts: Vec<_> = doubts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if doubts.is_empty() {
        return acceptance.offer(cx);
    }
    let choices = [
        Choice::new("no", "No, go on testing"),
        Choice::new("yes", format!("Yes, accept {task} as it is anyway")),
    ];
    cx.open(Picker::new(format!("Accept with {}?", doubts.join(" and ")), choices, move |app, answer| {
        if answer == "yes" {
            acceptance.clone().offer(&mut app.cx);
        }
    }));
}

pub(super) fn reject(report: &TaskReport, seen: Option<Seen>, cx: &mut Context) {
    let (task, criteria) = (report.number, &report.criteria);
    let reject = Reject { task: task.into(), note: String::new(), seen };
    if marked(criteria, Some(Verdict::Fail)) > 0 {
        return cx.write_with(
            |handle, caller| handle.write(caller, reject),
            |app, reply| decided(app, reply, Verdict::Fail),
        );
    }
    let field = Field::line("note", "", "").placeholder("what is wrong; the agent reads this first");
    let form = Form::new(format!("Send {task} back"), vec![field], move |values, handle, caller| {
        let task = handle.write(caller, Reject { note: values.get("note"), ..reject.clone() })?;
        Ok(move |app: &mut App| decided(app, Ok(task), Verdict::Fail))
    });
    cx.open(form.drafted(format!("reject-{}", report.id), Base::default(), cx));
}
