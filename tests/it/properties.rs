//! Rules and parsers under random input.

use backlog::{
    model::{
        Actor, Caller, Clearable, ErrorCode, Rank, Role, Status, Submission, TaskNumber, TaskRef, Timestamp,
        Verdict, import::TaskFields, search::SearchQuery, search::snippet, text::is_control,
    },
    ops::{
        Handle,
        batch::{Batch, Step},
        comment::AddComment,
        delivery::{
            Accept, AddCriterion, AnswerQuestion, AskQuestion, HandOff, ListQuestions, MarkCriterion, Reject,
            Submit, Unblock,
        },
        dependency::{AddDependencies, RemoveDependencies},
        doctor::Check,
        project::AddProject,
        search::Search,
        task::{
            AddTask, ArchiveTask, ClaimNext, DeleteTask, ListTasks, MoveTasks, Position, RankTask, Selection,
            TaskChanges, Terms, UpdateTask,
        },
        undo::{Redo, Undo},
    },
    render::{Theme, markdown},
    transfer::{
        export::{self, Format},
        receipt::ReceiptDraft,
        source,
    },
};
use proptest::{prelude::*, sample::select};

use crate::{
    support::{cases, remote},
    undo::contents,
};

const TASKS: i64 = 6;

fn board() -> (tempfile::TempDir, Handle) {
    let folder = tempfile::tempdir().unwrap();
    let mut handle = remote::handle(&folder.path().join("backlog.db"), None);
    let seeder = Caller::new(Actor::human("seed"));
    handle.write(&seeder, AddProject::new("api".parse().unwrap())).unwrap();
    for _ in 0..TASKS {
        handle
            .write(
                &seeder,
                AddTask {
                    fields: TaskFields { title: "a task".to_owned(), ..TaskFields::default() },
                    ..AddTask::default()
                },
            )
            .unwrap();
    }
    (folder, handle)
}

fn exported(handle: &mut Handle) -> String {
    let mut bytes = Vec::new();
    export::write(handle, &Caller::new(Actor::human("reader")), Format::Jsonl, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn state(handle: &mut Handle) -> Vec<serde_json::Value> {
    contents(&exported(handle))
}

#[derive(Debug, Clone)]
pub enum Write {
    Step(Box<Step>),
    Add(Option<TaskRef>, Status),
    Deliver(TaskRef, Delivery),
    Claim,
    Undo,
    Redo,
}

#[derive(Debug, Clone, Copy)]
pub enum Delivery {
    Criterion,
    Mark(Verdict),
    Judge(Verdict),
    Submit,
    HandOff,
    Unblock,
    Accept,
    Reject,
    Ask,
    Answer,
}

impl Delivery {
    fn apply(self, task: TaskRef, handle: &mut Handle, caller: &Caller) -> backlog::model::Result<()> {
        let (text, nothing) = (|| "words".to_owned(), &mut std::io::empty());
        match self {
            Self::Criterion => handle.write(caller, AddCriterion { task, texts: vec![text()] }).map(drop),
            Self::Mark(verdict) => handle
                .upload(
                    caller,
                    MarkCriterion { task, number: 1, text: None, verdict, note: text(), file: None },
                    nothing,
                )
                .map(drop),
            Self::Judge(result) => {
                let receipt = ReceiptDraft {
                    task: Some(task),
                    role: Some(Role::Judge),
                    result: Some(result),
                    summary: Some(text()),
                    pass: vec![1],
                    ..Default::default()
                };
                receipt.send(handle, caller).map(drop)
            }
            Self::Submit => handle
                .write(
                    caller,
                    Submit {
                        task,
                        submission: Submission { summary: text(), details: text(), branch: text() },
                    },
                )
                .map(drop),
            Self::HandOff => handle
                .write(
                    caller,
                    HandOff { task, why: text(), todo: vec![text()], done: text(), log: String::new() },
                )
                .map(drop),
            Self::Unblock => handle.write(caller, Unblock { task, note: text() }).map(drop),
            Self::Accept => handle.write(caller, Accept { task, note: text(), seen: None }).map(drop),
            Self::Reject => handle.write(caller, Reject { task, note: text(), seen: None }).map(drop),
            Self::Ask => {
                handle.write(caller, AskQuestion { task, text: text(), options: Vec::new() }).map(drop)
            }
            Self::Answer => {
                let open = handle.read(caller, ListQuestions::default())?.questions;
                open.iter().take(1).try_for_each(|asked| {
                    handle
                        .write(caller, AnswerQuestion { id: asked.id, text: text(), unblock: true })
                        .map(drop)
                })
            }
        }
    }
}

impl Write {
    pub fn apply(self, handle: &mut Handle, caller: &Caller) -> bool {
        let outcome = match self {
            Self::Step(step) => handle.write(caller, Batch { steps: vec![*step] }).map(drop),
            Self::Add(parent, status) => handle
                .write(
                    caller,
                    AddTask {
                        fields: TaskFields { title: "added".to_owned(), status, ..TaskFields::default() },
                        parent,
                        ..AddTask::default()
                    },
                )
                .map(drop),
            Self::Deliver(task, delivery) => delivery.apply(task, handle, caller),
            Self::Claim => handle.write(caller, ClaimNext::default()).map(drop),
            Self::Undo => handle.write(caller, Undo {}).map(drop),
            Self::Redo => handle.write(caller, Redo {}).map(drop),
        };
        outcome
            .inspect_err(|error| {
                assert!(!matches!(error.code, ErrorCode::Failed | ErrorCode::BadDatabase), "{error}")
            })
            .is_ok()
    }
}

pub fn any_write(tasks: i64) -> impl Strategy<Value = Write> {
    let task = || (1..=tasks + 2).prop_map(|number| TaskRef::from(TaskNumber(number)));
    let status = || select(Status::ALL.to_vec());
    let label = || select(vec![vec!["needs-triage".to_owned()], vec!["ui".to_owned()]]);
    let changes = prop_oneof![
        proptest::option::of(task()).prop_map(|parent| TaskChanges {
            parent: Some(parent.map_or(Clearable::Clear, Clearable::Set)),
            ..TaskChanges::default()
        }),
        select(vec!["", "agent"])
            .prop_map(|name| TaskChanges { assignee: Some(name.to_owned()), ..TaskChanges::default() }),
        "[ab日]{1,2}".prop_map(|text| TaskChanges {
            title: Some(text.clone()),
            description: Some(text),
            ..TaskChanges::default()
        }),
        label().prop_map(|add_labels| TaskChanges { add_labels, ..TaskChanges::default() }),
        label().prop_map(|remove_labels| TaskChanges { remove_labels, ..TaskChanges::default() }),
    ];
    let step = prop_oneof![
        3 => (task(), status()).prop_map(|(task, status)| Step::Move(MoveTasks::one(task, status))),
        5 => (task(), changes).prop_map(|(task, changes)| Step::Update(Box::new(UpdateTask::of(task, changes)))),
        2 => (task(), task()).prop_map(|(task, other)| Step::AddDependencies(AddDependencies { task, needs: vec![other] })),
        1 => (task(), task()).prop_map(|(task, other)| Step::RemoveDependencies(RemoveDependencies { task, needs: vec![other] })),
        1 => (task(), task()).prop_map(|(task, other)| Step::Rank(RankTask { task, position: Position::After(other) })),
        1 => (task(), any::<bool>()).prop_map(|(task, archived)| Step::Archive(ArchiveTask { task, archived })),
        1 => task().prop_map(|task| Step::Delete(DeleteTask { task })),
        1 => task().prop_map(|task| Step::Comment(AddComment { task, body: "note".to_owned(), role: None })),
    ];
    let deliveries = {
        use {
            Delivery::*,
            Verdict::{Fail, Pass},
        };
        vec![
            Criterion,
            Criterion,
            Mark(Pass),
            Mark(Fail),
            Judge(Pass),
            Judge(Fail),
            Submit,
            Submit,
            HandOff,
            Unblock,
            Accept,
            Reject,
            Ask,
            Answer,
        ]
    };
    prop_oneof![
        // On few tasks, so that the steps meet.
        8 => (1..=2_i64, select(deliveries)).prop_map(|(number, delivery)| Write::Deliver(TaskNumber(number).into(), delivery)),
        12 => step.prop_map(|step| Write::Step(Box::new(step))),
        1 => (proptest::option::of(task()), status()).prop_map(|(parent, status)| Write::Add(parent, status)),
        1 => Just(Write::Claim),
        3 => Just(Write::Undo),
        1 => Just(Write::Redo),
    ]
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\"",
        "(",
        ")",
        "*",
        ":",
        " ",
        " OR ",
        " NOT ",
        "a",
        "task",
        "日本",
        "é",
        "e\u{301}",
        "👩‍👩‍👧",
        "label:",
        "@",
        "#",
        "p1",
        "is:",
        "due:+",
        "title:",
        "\n",
        "\n\n",
        "> ",
        "- ",
        "1. ",
        "[x] ",
        "```",
        "|",
        "|-|",
        "**",
        "[a](b)",
        "<b>",
        "\t",
        "\u{1b}",
        "&#27;",
        "\0",
        "ß",
    ];
    proptest::collection::vec(select(pieces.to_vec()), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn whatever_people_and_agents_do_the_board_stays_sound(writes in proptest::collection::vec((0..3_usize, any_write(TASKS)), 1..60)) {
        let (_folder, mut handle) = board();
        let callers = [Actor::human("ana"), Actor::human("bo"), Actor::ai("bot")].map(Caller::new);
        for (who, write) in writes {
            let before = state(&mut handle);
            let succeeded = write.apply(&mut handle, &callers[who]);
            let after = state(&mut handle);
            prop_assert!(succeeded || before == after, "a refused write changed something");
            let is_for_people = |task: &&serde_json::Value| (task["status"] == "review" || task["status"] == "blocked") && task["archived_at"].is_null();
            for task in before.iter().filter(is_for_people).filter(|_| who == 2) {
                prop_assert!(after.iter().filter(is_for_people).any(|same| (&same["id"], &same["status"]) == (&task["id"], &task["status"])), "an agent moved {task}");
            }
            handle.read(&callers[0], Check {}).unwrap();
        }
    }

    #[test]
    fn undoing_everything_gives_the_first_board_back(writes in proptest::collection::vec(any_write(TASKS), 1..40)) {
        let (_folder, mut handle) = board();
        let (caller, first) = (Caller::new(Actor::human("ana")), state(&mut handle));
        for write in writes {
            write.apply(&mut handle, &caller);
        }
        let last = state(&mut handle);
        let undone = std::iter::from_fn(|| handle.write(&caller, Undo {}).ok()).count();
        prop_assert_eq!(state(&mut handle), first);
        for _ in 0..undone {
            handle.write(&caller, Redo {}).unwrap();
        }
        prop_assert_eq!(state(&mut handle), last);
    }

    /// Pitfall: an export is not a backup.
    #[test]
    fn any_board_comes_back_from_its_export_as_the_same_bytes(
        writes in proptest::collection::vec((0..2_usize, any_write(TASKS)), 1..60),
        text in awkward_text(),
    ) {
        let (folder, mut handle) = board();
        let callers = [Actor::human("ana"), Actor::ai("bot")].map(Caller::new);
        let fields = TaskFields { title: format!("a{text}"), description: text, ..TaskFields::default() };
        handle.write(&callers[0], AddTask { fields, ..AddTask::default() }).unwrap();
        for (who, write) in writes {
            write.apply(&mut handle, &callers[who]);
        }
        let (path, choices, first) = (folder.path().join("export"), source::Choices::default(), exported(&mut handle));
        std::fs::write(&path, &first).unwrap();
        let mut copy = remote::handle(&folder.path().join("copy.db"), None);
        let source::Source { import, mut records, .. } = source::open(&path, "export", &choices).unwrap();
        copy.import(&callers[0], import, &mut records).unwrap();
        prop_assert_eq!(exported(&mut copy), first);
        copy.read(&callers[0], Check {}).unwrap();
    }

    #[test]
    fn no_search_or_filter_is_a_syntax_error(texts in proptest::collection::vec(awkward_text(), 30)) {
        let (_folder, mut handle) = board();
        let caller = Caller::new(Actor::human("ana"));
        let terms = Terms { me: &caller.actor, today: jiff::civil::date(2027, 1, 2), saved: &Default::default() };
        for text in texts {
            handle.read(&caller, Search { text: text.clone(), ..Search::default() }).unwrap();
            prop_assert!(!snippet(&text, &SearchQuery::parse(&text)).contains(is_control));
            terms.describe(&mut TaskFields::default(), &text);
            let mut selection = Selection::default();
            if terms.narrow(&mut selection, &text).is_ok() {
                handle.read(&caller, ListTasks { selection, ..ListTasks::default() }).unwrap();
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn markdown_fits_its_width_and_holds_no_control_code(text in awkward_text(), width in 12..60_usize) {
        for line in markdown::render(&text, width, &Theme::new(true)) {
            prop_assert!(line.width() <= width && !line.to_string().contains(is_control), "{line:?}");
        }
    }

    #[test]
    fn a_placed_task_lands_exactly_where_it_was_put(places in proptest::collection::vec(0..8_usize, 1..200), spacing in 0..3_i64) {
        let mut ranks: Vec<_> = (1..=3).map(|number| Rank::initial(Timestamp(1 << 60 | (number * spacing)), TaskNumber(number))).collect();
        for (number, place) in (4..).zip(places) {
            let (task, place) = (TaskNumber(number), if place == 7 { ranks.len() } else { place.min(ranks.len()) });
            let rank = match (place.checked_sub(1).map(|before| &ranks[before]), ranks.get(place)) {
                (Some(low), Some(high)) => Rank::between(low, high, task),
                (Some(last), None) => Rank::behind(last, task),
                (None, first) => Rank::ahead_of(first.unwrap(), task),
            };
            ranks.insert(place, rank);
        }
        ranks.push(Rank::initial(Timestamp(1 << 60 | 1_000), TaskNumber(999)));
        prop_assert!(ranks.is_sorted_by(|a, b| a < b));
    }
}
