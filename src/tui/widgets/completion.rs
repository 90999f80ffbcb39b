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

    pub fn act(&mut self, action: Action, field: &mut Field) -> Flow {
        let Some(offer) = self.offers.get(self.chosen) else { return Flow::Pass };
        match action {
            Action::NextChoice => self.chosen = (self.chosen + 1) % self.offers.len(),
            Action::PreviousChoice => {
                self.chosen = self.chosen.checked_sub(1).unwrap_or(self.offers.len() - 1)
            }
            Action::NextTab => {
                let text = field.value();
                let before = &text[..text.len() - last_term(&text).len()];
                field.set(&format!("{before}{offer}{}", if offer.ends_with(':') { "" } else { " " }));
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
