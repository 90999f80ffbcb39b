//! What happened on the sample board. The shop and its people are invented.

use super::{PROJECT, Stage, screenshots::shop_page, task};
use crate::{
    model::{
        Result,
        Status::{Doing, Done},
        Submission, TaskNumber,
    },
    ops::{
        delivery::{AskQuestion, HandOff, LogTime, Submit},
        doc::AddDoc,
        memory::AddMemory,
        project::AddProject,
        task::AddTask,
    },
};

const LEAD: &str = "human:mira";
const TESTER: &str = "human:sam";
const CLAUDE: &str = "ai:claude";
const CODEX: &str = "ai:codex";

pub(super) fn write(stage: &mut Stage) -> Result<()> {
    stage.hours_ago(200.0);
    stage.act(
        LEAD,
        AddProject { name: Some("Orchard shop (demo)".to_owned()), ..AddProject::new(PROJECT.parse()?) },
    );
    remember(stage)?;
    finished_work(stage)?;
    session_bug(stage)?;
    work_to_test(stage)?;
    blocked_work(stage)?;
    let slots = delivery_slots(stage)?;
    waiting_work(stage, slots)
}

fn remember(stage: &mut Stage) -> Result<()> {
    let entries = [
        (
            LEAD,
            "arch",
            "The storefront is server-rendered. Only the basket and the slot picker use JavaScript.",
        ),
        (
            CLAUDE,
            "arch,decisions",
            "Money is always an integer number of cents. `Price::parse` is the only place that reads a decimal.",
        ),
        (
            LEAD,
            "decisions",
            "We round VAT **per line**, not per order, because the till in the farm shop does.",
        ),
        (
            CODEX,
            "context",
            "The end-to-end tests need seed data first:\n\n```sh\njust seed && just e2e --headless\n```",
        ),
    ];
    for (actor, tags, body) in entries {
        stage.act(actor, AddMemory { body: body.to_owned(), tags: tags.parse()? });
    }
    let runbook = "## Releasing\n\n1. Merge to `main`; staging deploys by itself.\n2. Walk the To-test column on staging.\n3. Tag the commit to deploy to production.\n\n## Rolling back\n\nDeploy the previous tag. Migrations only ever add columns.";
    stage.act(LEAD, AddDoc { title: "Runbook".to_owned(), body: runbook.to_owned() });
    Ok(())
}

fn finished_work(stage: &mut Stage) -> Result<()> {
    let done = [
        (
            170.0,
            CLAUDE,
            "Show the picking date on each product",
            "feature P2 catalogue",
            "Implemented, and verified on staging with three products.",
        ),
        (
            140.0,
            CODEX,
            "Upgrade the payment library to v9",
            "chore P3 payments",
            "Upgraded. Tested a card, a refund and a declined payment.",
        ),
        (
            100.0,
            CLAUDE,
            "Escape gift notes on the packing slip",
            "vulnerability P1 security",
            "Fixed: notes are escaped in the template, with a test.",
        ),
        (
            75.0,
            TESTER,
            "Write the Christmas opening hours page",
            "task P3 content",
            "Published, and verified against the rota.",
        ),
        (
            50.0,
            CODEX,
            "Cache product photos for a week",
            "improvement P4 speed",
            "Implemented. The catalogue loads in 0.9 s, down from 2.4 s.",
        ),
    ];
    for (hours, worker, title, marks, report) in done {
        stage.hours_ago(hours + 4.0 + hours % 23.0);
        let number = stage.add(LEAD, task(title, marks, "")?);
        stage.hours_ago(hours + 3.0);
        stage.put(worker, number, Doing);
        stage.hours_ago(hours);
        stage.say(worker, number, &format!("**Dev** {report}"));
        stage.put(if worker == CLAUDE { TESTER } else { worker }, number, Done);
    }
    Ok(())
}

const SESSION_BUG: &str = "Customers who pause for a minute at checkout come back to an empty basket.

## Acceptance criteria
- [x] A basket survives 30 idle minutes
- [x] Signing in keeps the guest basket
- [ ] An expired basket says so, and offers the last order

## Cause
The lifetime is read as seconds, but configured in minutes:

```rust
fn expires(config: &Config) -> Duration {
    // idle_timeout = 30
    Duration::from_secs(config.idle_timeout)
}
```";

fn session_bug(stage: &mut Stage) -> Result<()> {
    stage.hours_ago(30.0);
    let bug = stage
        .add(TESTER, task("Basket empties after 30 idle seconds", "bug P1 checkout @agent", SESSION_BUG)?);
    stage.hours_ago(5.0);
    stage.put(CLAUDE, bug, Doing);
    stage.say(CLAUDE, bug, "**PM** Reproduced on staging. I wrote three acceptance criteria; the third covers baskets that do expire.");
    let steps = "1. Reproduce with a test that advances the clock\n2. Read the timeout as minutes\n3. Run the checkout tests";
    stage.plan(CLAUDE, bug, "Fix the basket lifetime", steps);
    stage.hours_ago(4.2);
    let steps =
        steps.replace("Read the timeout as minutes", "Read the timeout as a typed duration, such as `30m`");
    stage.replan(LEAD, bug, "no more bare numbers in the config", &steps);
    stage.hours_ago(3.0);
    stage.say(
        CLAUDE,
        bug,
        "**Dev** The timeout is now a duration:\n\n```toml\n[basket]\nidle_timeout = \"30m\"\n```",
    );
    stage.hours_ago(1.5);
    stage.check(
        CLAUDE,
        bug,
        "Two of three criteria pass.",
        (&[1, 2], Some("3:It still shows a blank page.".parse()?)),
        Vec::new(),
    );
    stage.hours_ago(0.4);
    let steps = steps.replace(
        "3. Run the checkout tests",
        "3. Add an \"expired\" page with the last order\n4. Run the checkout and sign-in tests",
    );
    stage.replan(CLAUDE, bug, "cover the failed criterion", &steps);
    Ok(())
}

fn work_to_test(stage: &mut Stage) -> Result<()> {
    let reorder = "Regulars buy the same box every week.\n\n- [x] Past orders have an \"Order again\" button\n- [x] Items that are out of season are left out, with a note\n- [x] The basket shows today's prices";
    let invoices = "- [x] Each line shows its VAT\n- [x] The total matches the till's, to the cent";
    stage.hours_ago(28.0);
    let reorder =
        stage.add(LEAD, task("Reorder a past box with one click", "feature P2 checkout @agent", reorder)?);
    let invoices = stage
        .add(LEAD, task("Invoice totals are a cent off the till's", "bug P2 payments @agent", invoices)?);
    let submit = |task: TaskNumber, summary: &str, details: &str, branch: &str| Submit {
        task: task.into(),
        submission: Submission {
            summary: summary.to_owned(),
            details: details.to_owned(),
            branch: branch.to_owned(),
        },
    };
    stage.hours_ago(11.0);
    stage.put(CLAUDE, reorder, Doing);
    stage.hours_ago(9.0);
    let shots = vec![("past-orders.png", shop_page(true)?), ("basket.png", shop_page(false)?)];
    stage.check(CLAUDE, reorder, "Every criterion passes in a real browser.", (&[1, 2, 3], None), shots);
    stage.act(CLAUDE, LogTime { task: reorder.into(), time: "1h50m".parse()?, note: String::new() });
    let summary = "Customers can now put a past order back in their basket with one click. Anything out of season is left out, and they are told.";
    stage.act(
        CLAUDE,
        submit(
            reorder,
            summary,
            "`POST /orders/:id/again` copies the lines at today's prices.",
            "order-again",
        ),
    );
    stage.hours_ago(8.0);
    stage.put(CODEX, invoices, Doing);
    stage.hours_ago(6.0);
    stage.check(
        CODEX,
        invoices,
        "Checked against last week's 212 till receipts.",
        (&[1, 2], None),
        Vec::new(),
    );
    let summary = "Invoices now add up to the same cent as the till in the farm shop.";
    stage.act(
        CODEX,
        submit(invoices, summary, "VAT is rounded per line in `Invoice::total`.", "vat-per-line"),
    );
    Ok(())
}

fn blocked_work(stage: &mut Stage) -> Result<()> {
    stage.hours_ago(27.0);
    let mail = stage.add(
        LEAD,
        task("Send order mail from our own domain", "task P2 mail @agent", "Confirmations land in spam.")?,
    );
    stage.hours_ago(8.0);
    stage.put(CODEX, mail, Doing);
    stage.hours_ago(7.0);
    let todo = ["Add the DKIM record for mail.orchard.example", "Add our mail server to the SPF record"];
    stage.act(
        CODEX,
        HandOff {
            task: mail.into(),
            why: "Our mail is signed now, but only someone with access to the DNS can publish the keys."
                .to_owned(),
            todo: todo.map(str::to_owned).into(),
            done: "Signing is in `mail/dkim.rs`, with a test.".to_owned(),
            log: String::new(),
        },
    );
    Ok(())
}

/// Gives the parent task.
fn delivery_slots(stage: &mut Stage) -> Result<TaskNumber> {
    stage.hours_ago(26.0);
    let description =
        "| Round | Days | Boxes |\n|---|---|---|\n| Town | Tue, Fri | 40 |\n| Villages | Thu | 25 |";
    let slots =
        stage.add(LEAD, task("Let customers choose a delivery slot", "feature P2 delivery", description)?);
    let subtask = |title, marks, needs: &[TaskNumber]| -> Result<AddTask> {
        Ok(AddTask {
            parent: Some(slots.into()),
            needs: needs.iter().map(|&number| number.into()).collect(),
            ..task(title, marks, "")?
        })
    };
    let capacity =
        stage.add(CLAUDE, subtask("Store each round's days and capacity", "task P2 delivery", &[])?);
    stage.add(CLAUDE, subtask("Add the slot picker to checkout", "task P2 delivery", &[capacity])?);
    stage.hours_ago(0.7);
    stage.put(CODEX, capacity, Doing);
    stage.hours_ago(0.5);
    let options = ["Hide it", "Offer a waiting list"].map(str::to_owned).into();
    stage.act(
        CODEX,
        AskQuestion {
            task: capacity.into(),
            text: "What should happen when a round is full?".to_owned(),
            options,
        },
    );
    Ok(slots)
}

fn waiting_work(stage: &mut Stage, slots: TaskNumber) -> Result<()> {
    stage.hours_ago(22.0);
    stage.add(
        TESTER,
        task(
            "Search ignores accents: \"creme\" misses Crème fraîche",
            "bug P1 catalogue @agent",
            "Try `creme`, then `crème`.",
        )?,
    );
    stage.add(
        LEAD,
        AddTask {
            needs: vec![slots.into()],
            ..task("Text customers when the van sets off", "feature P3 delivery", "")?
        },
    );
    let photos = stage.add(LEAD, task("Photograph the winter range", "task P3 content @mira", "")?);
    stage.add(
        CODEX,
        task(
            "Remove the unused coupon tables",
            "chore P4 needs-triage",
            "Nothing has written to them since March.",
        )?,
    );
    stage.add(LEAD, task("Try a subscription box", "spike P5", "")?);
    stage.hours_ago(2.0);
    stage.put(LEAD, photos, Doing);
    Ok(())
}
