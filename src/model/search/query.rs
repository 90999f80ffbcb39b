//! What a person types into a search. Every text is a valid query.

use std::{iter::Peekable, ops::Range};

use super::words;

/// More than anyone types, and few enough that the index never refuses the query.
const MOST_TERMS: usize = 64;
const MOST_WORDS: usize = 128;
const MOST_NESTING: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Title,
    Body,
}

/// Words that stand together, in this order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase {
    /// Folded, and never none.
    pub words: Vec<String>,
    /// The last word may go on.
    pub prefix: bool,
    pub field: Option<Field>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SearchQuery {
    Phrase(Phrase),
    /// Every one of `all`, of which there is at least one, and none of `none`.
    All {
        all: Vec<SearchQuery>,
        none: Vec<SearchQuery>,
    },
    /// With no alternatives, it matches nothing.
    Any(Vec<SearchQuery>),
}

enum Token {
    Phrase(Phrase),
    Or,
    Not,
    Open,
    Close,
}

/// Splits at spaces outside quotes.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let splits = move |c: char| {
        quoted ^= matches!(c, '"' | '“' | '”');
        c.is_whitespace() && !quoted
    };
    text.split(splits).filter(|term| !term.is_empty())
}

fn tokens(text: &str) -> Vec<Token> {
    let terms: Vec<_> = terms(text).take(MOST_TERMS).collect();
    let mut tokens = Vec::new();
    let mut depth = 0;
    for (index, term) in terms.iter().enumerate() {
        // At either end, an operator has nothing to join, so it is a word.
        match *term {
            _ if index == 0 || index + 1 == terms.len() => {}
            "AND" | "NEAR" => continue,
            operator @ ("OR" | "NOT") => {
                tokens.push(if operator == "OR" { Token::Or } else { Token::Not });
                continue;
            }
            _ => {}
        }
        // Only brackets that the term leaves open or closes are grouping: those of `foo()` are not.
        let (opens, closes) = (term.matches('(').count(), term.matches(')').count());
        let leading = term.len() - term.trim_start_matches('(').len();
        let trailing = term.len() - term.trim_end_matches(')').len();
        let opened = opens.saturating_sub(closes).min(leading).min(MOST_NESTING - depth);
        depth += opened;
        let closed = closes.saturating_sub(opens).min(trailing).min(depth);
        depth -= closed;
        tokens.extend(std::iter::repeat_with(|| Token::Open).take(opened));
        tokens.extend(phrase(term.trim_start_matches('(').trim_end_matches(')')).map(Token::Phrase));
        tokens.extend(std::iter::repeat_with(|| Token::Close).take(closed));
    }
    tokens
}

fn phrase(term: &str) -> Option<Phrase> {
    let (field, term) = match term.split_once(':') {
        Some(("title", rest)) if !rest.is_empty() => (Some(Field::Title), rest),
        Some(("description", rest)) if !rest.is_empty() => (Some(Field::Body), rest),
        _ => (None, term),
    };
    let words: Vec<_> = words(term).take(MOST_WORDS).map(|(_, word)| word.into_owned()).collect();
    (!words.is_empty()).then(|| Phrase {
        words,
        prefix: term.trim_end_matches(['"', '”']).ends_with('*'),
        field,
    })
}

impl SearchQuery {
    /// Terms must all match, in any order. `OR` separates alternatives, `NOT` excludes the next
    /// term, brackets group, quotes make a phrase, and `*` lets a word go on.
    pub fn parse(text: &str) -> Self {
        Self::alternatives(&mut tokens(text).into_iter().peekable())
    }

    fn alternatives(tokens: &mut Peekable<impl Iterator<Item = Token>>) -> Self {
        let mut alternatives = Vec::new();
        let (mut all, mut none, mut negated) = (Vec::new(), Vec::new(), false);
        loop {
            let part = match tokens.next() {
                Some(Token::Phrase(phrase)) => Self::Phrase(phrase),
                Some(Token::Open) => Self::alternatives(tokens),
                Some(Token::Not) => {
                    negated = true;
                    continue;
                }
                end => {
                    let (all, none) = (std::mem::take(&mut all), std::mem::take(&mut none));
                    alternatives.extend((!all.is_empty()).then_some(Self::All { all, none }));
                    if matches!(end, Some(Token::Or)) {
                        continue;
                    }
                    return Self::Any(alternatives);
                }
            };
            if !part.is_empty() {
                if std::mem::take(&mut negated) { &mut none } else { &mut all }.push(part);
            }
        }
    }

    /// Whether it holds no word at all.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Any(alternatives) if alternatives.is_empty())
    }

    /// The phrases that a match may contain.
    fn wanted(&self) -> Vec<&Phrase> {
        match self {
            Self::Phrase(phrase) => vec![phrase],
            Self::All { all: parts, .. } | Self::Any(parts) => parts.iter().flat_map(Self::wanted).collect(),
        }
    }

    /// Where each of the query's phrases stands in `text`, in order.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let wanted = self.wanted();
        words(text).filter_map(move |(first, word)| {
            let fits = |phrase: &Phrase, index: usize, word: &str| {
                let is_open = phrase.prefix && index + 1 == phrase.words.len();
                phrase
                    .words
                    .get(index)
                    .is_some_and(|own| if is_open { word.starts_with(own.as_str()) } else { word == own })
            };
            wanted.iter().filter(|phrase| fits(phrase, 0, &word)).find_map(|phrase| {
                let run = words(&text[first.start..])
                    .enumerate()
                    .take_while(|(index, (_, word))| fits(phrase, *index, word));
                let (_, (last, _)) = run.last().filter(|(index, _)| index + 1 == phrase.words.len())?;
                Some(first.start..first.start + last.end)
            })
        })
    }

    pub fn first_match(&self, text: &str) -> Option<Range<usize>> {
        self.matches(text).next()
    }
}
