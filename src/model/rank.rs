//! A task's manual place among tasks of the same priority.

use super::{TaskNumber, Timestamp};

/// Bytes that compare as a fraction in base 256. There is always room between two ranks, so
/// placing one task never rewrites another.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub Vec<u8>);

impl Rank {
    /// Oldest first.
    pub fn initial(created_at: Timestamp, task: TaskNumber) -> Self {
        let sortable = created_at.0.cast_unsigned() ^ (1 << 63);
        Self::signed(sortable.to_be_bytes().to_vec(), task)
    }

    /// Ahead of `first`, by a step that keeps ranks short however often it is taken.
    pub fn ahead_of(first: &Self, task: TaskNumber) -> Self {
        match first.time().checked_sub(1) {
            Some(earlier) => Self::signed(earlier.to_be_bytes().to_vec(), task),
            None => Self::between(&Self::default(), first, task),
        }
    }

    /// Behind `last`, and still ahead of any task that is created later.
    pub fn behind(last: &Self, task: TaskNumber) -> Self {
        let ceiling = last.time().saturating_add(1).to_be_bytes();
        Self::between(last, &Self(ceiling.to_vec()), task)
    }

    /// A rank opens with a creation time, or with a value between two of them.
    fn time(&self) -> u64 {
        let mut bytes = [0; 8];
        bytes.iter_mut().zip(&self.0).for_each(|(byte, digit)| *byte = *digit);
        u64::from_be_bytes(bytes)
    }

    pub fn between(low: &Self, high: &Self, task: TaskNumber) -> Self {
        let mut digits = Vec::new();
        let mut below_high = low >= high;
        loop {
            let floor = low.0.get(digits.len()).copied().unwrap_or(0);
            let ceiling = match high.0.get(digits.len()) {
                Some(&digit) if !below_high => u16::from(digit),
                _ => 256,
            };
            let gap = ceiling.saturating_sub(floor.into());
            if gap > 1 {
                digits.push(floor + (gap / 2) as u8);
                return Self::signed(digits, task);
            }
            below_high |= gap == 1;
            digits.push(floor);
        }
    }

    /// The task's number at the end makes the rank unique. The last byte is never zero, which
    /// leaves room below every rank.
    fn signed(mut digits: Vec<u8>, task: TaskNumber) -> Self {
        digits.extend_from_slice(&task.0.to_be_bytes()[3..]);
        digits.push(1);
        Self(digits)
    }
}
