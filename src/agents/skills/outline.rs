//! The headings and links of a Markdown file.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::workspace::split_front_matter;

pub(super) struct Heading {
    pub level: HeadingLevel,
    pub line: usize,
    pub title: String,
    /// Whether a numbered list, and whether anything at all, comes before the next heading of its level.
    pub has_steps: bool,
    pub has_content: bool,
}

/// What lint needs to know of a Markdown file.
#[derive(Default)]
pub(super) struct Outline {
    pub headings: Vec<Heading>,
    pub links: Vec<(usize, String)>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let start = text.len() - split_front_matter(text).map_or(text, |(_, body)| body).len();
        let (mut outline, mut is_in_heading) = (Self::default(), false);
        for (event, range) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
            let line = breaks.partition_point(|at| *at < start + range.start) + 1;
            match &event {
                Event::Start(Tag::Heading { level, .. }) => {
                    outline.headings.push(Heading {
                        level: *level,
                        line,
                        title: String::new(),
                        has_steps: false,
                        has_content: false,
                    });
                    is_in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => is_in_heading = false,
                Event::Text(words) | Event::Code(words) if is_in_heading => {
                    outline.headings.iter_mut().last().into_iter().for_each(|heading| heading.title += words);
                }
                Event::Start(tag) if !is_in_heading => {
                    if let Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } = tag {
                        outline.links.push((line, dest_url.to_string()));
                    }
                    if let Some(section) =
                        outline.headings.iter_mut().rfind(|heading| heading.level <= HeadingLevel::H2)
                    {
                        section.has_content = true;
                        section.has_steps |= matches!(tag, Tag::List(Some(_)));
                    }
                }
                _ => {}
            }
        }
        outline
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let slug = |title: &str| {
            title
                .to_lowercase()
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        self.headings.iter().any(|heading| slug(&heading.title) == anchor.to_lowercase())
    }
}
