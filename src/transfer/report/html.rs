//! The report as one page that holds its pictures, runs nothing and fetches nothing.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html::push_html};

use super::{Block, FOLD, Page, put};
use crate::{
    model::{Attachment, Caller, Result, Verdict, text},
    ops::{Handle, attachment::FetchAttachment},
    transfer::inert::is_plain_link,
};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/// A larger picture would make the page too large to mail.
const LARGEST_PICTURE: u32 = 10 * 1024 * 1024;

fn escaped(words: &str) -> String {
    let mut html = String::new();
    push_html(&mut html, [Event::Text(text::line(words).into())].into_iter());
    html.replace('"', "&quot;")
}

/// Raw HTML is shown as it was typed, and a picture from elsewhere becomes a link to it.
fn rendered(markdown: &str) -> String {
    let markdown = text::block(markdown);
    let mut open_links = Vec::new();
    let parser = Parser::new_ext(
        &markdown,
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH,
    );
    let events = parser.filter_map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(
            Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
        ) => {
            let is_kept = is_plain_link(&dest_url);
            open_links.push(is_kept);
            is_kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => open_links.pop()?.then_some(Event::End(TagEnd::Link)),
        Event::Start(Tag::Heading { .. }) => Some(Event::Start(Tag::Heading {
            level: HeadingLevel::H4,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        })),
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H4))),
        event => Some(event),
    });
    let mut html = String::new();
    push_html(&mut html, events);
    html
}

pub(super) fn write(page: &Page, handle: &mut Handle, caller: &Caller, out: &mut dyn Write) -> Result<()> {
    let (title, lead, style) = (escaped(&page.title), escaped(&page.lead), include_str!("page.css"));
    put(
        out,
        &format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{title}</title>\n<style>\n{style}</style>\n\
         <h1>{title}</h1>\n<p class=\"facts\">{lead}</p>\n"
        ),
    )?;
    for entry in &page.entries {
        let (status, state) = (entry.task.status, entry.state);
        let (title, facts) = (escaped(&entry.task.title), escaped(&entry.facts));
        let blocks = blocks(&entry.blocks, handle, caller)?;
        put(
            out,
            &format!(
                "<article>\n<h2>{title}</h2>\n<p class=\"facts\"><b class=\"state {status}\">{state}</b> {facts}</p>\n{blocks}</article>\n"
            ),
        )?;
    }
    put(out, "</html>\n")
}

fn blocks(all: &[Block], handle: &mut Handle, caller: &Caller) -> Result<String> {
    let block = |block: &Block| {
        Ok(match block {
            Block::Prose(prose) => rendered(prose),
            Block::Label(label) => format!("<h3>{}</h3>\n", escaped(label)),
            Block::Checklist(checks) => {
                let items = checks.iter().map(|check| {
                    format!(
                        "<li class=\"{}\">{}</li>\n",
                        check.verdict.map_or("open", Verdict::as_str),
                        rendered(&check.text)
                    )
                });
                format!("<ul class=\"checks\">\n{}</ul>\n", items.collect::<String>())
            }
            Block::Pictures(files) => {
                files.iter().map(|file| picture(file, handle, caller)).collect::<Result<_>>()?
            }
            Block::Folded(inner) => format!(
                "<details>\n<summary>{FOLD}</summary>\n{}</details>\n",
                blocks(inner, handle, caller)?
            ),
        })
    };
    all.iter().map(block).collect()
}

fn picture(file: &Attachment, handle: &mut Handle, caller: &Caller) -> Result<String> {
    let (name, mut bytes) = (escaped(&file.name), Vec::new());
    if file.size > LARGEST_PICTURE {
        return Ok(format!("<p class=\"facts\">{name} is too large to include.</p>\n"));
    }
    handle.fetch(caller, FetchAttachment { id: file.id, most_bytes: None }, &mut bytes)?;
    // The stored type is only what the name suggested.
    Ok(match image::guess_format(&bytes).ok().filter(image::ImageFormat::reading_enabled) {
        Some(format) => {
            let (kind, data) = (format.to_mime_type(), BASE64_STANDARD.encode(&bytes));
            format!(
                "<figure><img alt=\"{name}\" src=\"data:{kind};base64,{data}\"><figcaption>{name}</figcaption></figure>\n"
            )
        }
        None => format!("<p class=\"facts\">{name} cannot be shown here.</p>\n"),
    })
}
