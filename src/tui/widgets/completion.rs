//! Completing the last term of a filter or of a quick add.

use super::Field;
use crate::{
    render::{Line, Tone, fit, plain, span},
    tui::{action::Action, context::Context, screen::Flow},
};

#[derive(Clone, Default)]
pub(in crate::tui) struct Completion {
    for_new_task: bool,
    offers: Vec<String>,
    chosen: usize,
}

fn last_term(text: &str) -> &str {
    text.rsplit(' ').next().unwrap_or_default()
}

fn completed(text: &str, offer: &str) -> String {
    format!("{}{offer}", &text[..text.len() - last_term(text).len()])
}

impl Completion {
    pub fn for_new_task() -> Self {
        Self { for_new_task: true, ..Self::default() }
    }

    pub fn is_offering(&self) -> bool {
        !self.offers.is_empty()
    }

    pub fn update(&mut self, field: &Field, cx: &Context) {
        let offers = cx.terms().completions(
            last_term(&field.value()),
            &cx.vocabulary.labels,
            &cx.vocabulary.people,
            self.for_new_task,
        );
        if offers != self.offers {
            (self.offers, self.chosen) = (offers, 0);
        }
    }

    /// The text with its last term completed, if that term is half a value: `label:au`, not `lab`.
    pub fn as_meant(&self, text: String) -> String {
        let has_value =
            |offer: &&String| !offer.ends_with(':') && !last_term(&text).ends_with([':', '@', '#']);
        self.offers
            .get(self.chosen)
            .filter(has_value)
            .map_or_else(|| text.clone(), |offer| completed(&text, offer))
    }

    pub fn act(&mut self, action: Action, field: &mut Field) -> Flow {
        let Some(offer) = self.offers.get(self.chosen) else { return Flow::Pass };
        match action {
            Action::NextChoice => self.chosen = (self.chosen + 1) % self.offers.len(),
            Action::PreviousChoice => {
                self.chosen = self.chosen.checked_sub(1).unwrap_or(self.offers.len() - 1)
            }
            Action::NextTab => {
                field.set(&(completed(&field.value(), offer) + if offer.ends_with(':') { "" } else { " " }))
            }
            _ => return Flow::Pass,
        }
        Flow::Done
    }

    pub fn line(&self, width: usize, cx: &Context) -> Line {
        let offer = |(index, offer): (usize, &String)| {
            [
                if index == self.chosen {
                    span(offer, cx.theme.style(Tone::Accent).reversed())
                } else {
                    cx.theme.muted(offer)
                },
                plain("  "),
            ]
        };
        fit(
            self.offers
                .iter()
                .enumerate()
                .skip(self.chosen.saturating_sub(1))
                .take(width)
                .flat_map(offer)
                .collect::<Line>(),
            width,
        )
    }
}
