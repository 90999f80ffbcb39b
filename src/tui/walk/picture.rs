//! A task's screenshots, one at a time. They are decoded off the drawing thread.

use std::io::Cursor;

use image::{DynamicImage, ImageReader, Limits};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    widgets::Widget,
};
use ratatui_image::{
    Image,
    protocol::{Protocol, halfblocks::Halfblocks, iterm2::Iterm2, kitty::Kitty, sixel::Sixel},
};

use super::WalkScreen;
use crate::{
    model::{Attachment, Id, text},
    ops::attachment::FetchAttachment,
    render::{Line, Tone, fit, plain, wrap},
    tui::{
        App, Effect,
        action::Action,
        context::Context,
        widgets::{put, split_top},
    },
    workspace::Graphics,
};

const LARGEST_FILE: u32 = 20 * 1024 * 1024;
const MOST_MEMORY: u64 = 192 * 1024 * 1024;

/// The picture, or why there is none.
type Drawn = Result<Protocol, String>;

#[derive(Default)]
pub(super) struct Pictures {
    files: Vec<Attachment>,
    index: usize,
    area: Rect,
    drawn: Option<((Id, Size), Drawn)>,
    /// One at a time, however fast the keys come.
    is_drawing: bool,
}

impl Pictures {
    pub fn set(&mut self, files: Vec<Attachment>) {
        let shown = self.current().map(|file| file.id);
        self.index = files.iter().position(|file| Some(file.id) == shown).unwrap_or(0);
        self.files = files;
    }

    pub fn current(&self) -> Option<&Attachment> {
        self.files.get(self.index)
    }

    pub fn show_one_of(&mut self, ids: &[Id]) {
        self.index = self.files.iter().position(|file| ids.contains(&file.id)).unwrap_or(self.index);
    }

    pub fn step(&mut self, forward: bool) {
        let count = self.files.len().max(1);
        self.index = (self.index + if forward { 1 } else { count - 1 }) % count;
    }

    pub fn arrange(&mut self, area: Rect) {
        self.area = area;
    }

    fn wanted(&self) -> Option<(Id, Size)> {
        let room = split_top(self.area, 1).1;
        self.current().filter(|_| !room.is_empty()).map(|file| (file.id, room.as_size()))
    }

    pub fn load_if_needed(&mut self, cx: &mut Context) {
        let (Some(wanted @ (id, room)), Some(file)) = (self.wanted(), self.current()) else { return };
        if self.is_drawing || self.drawn.as_ref().is_some_and(|(drawn, _)| *drawn == wanted) {
            return;
        }
        let graphics = if cx.theme.has_color {
            cx.config.board.images.unwrap_or(Graphics::Blocks)
        } else {
            Graphics::Off
        };
        if file.size > LARGEST_FILE {
            return self.drawn =
                Some((wanted, Err(format!("At {}, it is too large to show here.", text::size(file.size)))));
        }
        self.is_drawing = true;
        let deliver = move |app: &mut App, drawn: Drawn| {
            let mut drawn = Some((wanted, drawn));
            app.with(|walk: &mut WalkScreen, _| {
                (walk.pictures.drawn, walk.pictures.is_drawing) = (drawn.take(), false)
            });
        };
        let fetch = move |handle: &mut crate::ops::Handle, caller: &_| {
            let mut bytes = Vec::new();
            handle.fetch(caller, FetchAttachment { id, most_bytes: None }, &mut bytes).map(|_| bytes)
        };
        cx.read_with(fetch, move |app, bytes| {
            app.cx.effects.push(Effect::Compute(Box::new(move || {
                let drawn =
                    bytes.map_err(|error| error.message).and_then(|bytes| draw(&bytes, room, graphics));
                Box::new(move |app| deliver(app, drawn))
            })));
        });
    }

    pub fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let Some(file) = self.current() else { return };
        let (top, room) = split_top(self.area, 1);
        let keys = format!("  {} zoom · {} open", cx.key(Action::Zoom), cx.key(Action::OpenFile));
        let place = (self.files.len() > 1).then(|| {
            format!(
                " · {}/{} {} of {}",
                cx.key(Action::Left),
                cx.key(Action::Right),
                self.index + 1,
                self.files.len()
            )
        });
        put(
            [fit(
                vec![plain(&file.name), cx.theme.muted(keys + &place.unwrap_or_default())],
                top.width.into(),
            )],
            top,
            buffer,
        );
        match self.drawn.as_ref().filter(|(drawn, _)| Some(*drawn) == self.wanted()) {
            Some((_, Ok(picture))) => Image::new(picture).render(room.intersection(buffer.area), buffer),
            Some((_, Err(why))) => {
                put(wrap(&[cx.theme.span(Tone::Warning, why)], room.width.into()), room, buffer)
            }
            None => put([Line::from(cx.theme.muted("Loading…"))], room, buffer),
        }
    }
}

fn decode(bytes: &[u8]) -> image::ImageResult<DynamicImage> {
    let (mut reader, mut limits) =
        (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
    limits.max_alloc = Some(MOST_MEMORY);
    reader.limits(limits);
    reader.decode()
}

/// The pixels of one cell, as the terminal reports them.
fn cell_size() -> Option<(u32, u32)> {
    let window = crossterm::terminal::window_size().ok()?;
    let (width, height) =
        (window.width.checked_div(window.columns)?, window.height.checked_div(window.rows)?);
    (width > 0 && height > 0).then_some((width.into(), height.into()))
}

fn draw(bytes: &[u8], room: Size, graphics: Graphics) -> Drawn {
    let whole = decode(bytes).map_err(|cause| match cause {
        image::ImageError::Limits(_) => "It has too many pixels to show here.".to_owned(),
        _ => "This picture is broken, or not a PNG, JPEG, GIF or WebP.".to_owned(),
    })?;
    let (cell_width, cell_height) =
        if graphics == Graphics::Blocks { (1, 2) } else { cell_size().unwrap_or((10, 20)) };
    let (width, height) = (u32::from(room.width) * cell_width, u32::from(room.height) * cell_height);
    let fitted =
        if whole.width() > width || whole.height() > height { whole.thumbnail(width, height) } else { whole };
    let cells = |pixels: u32, cell: u32, most: u16| {
        u16::try_from(pixels.div_ceil(cell)).unwrap_or(most).clamp(1, most)
    };
    let size = Size::new(
        cells(fitted.width(), cell_width, room.width),
        cells(fitted.height(), cell_height, room.height),
    );
    let picture = match graphics {
        Graphics::Off => return Err("Pictures are not drawn here.".to_owned()),
        Graphics::Blocks => Halfblocks::new(fitted, size).map(Protocol::Halfblocks),
        // One id for all, so that each picture replaces the last in the terminal's memory.
        Graphics::Kitty => {
            Kitty::new(fitted, size, std::process::id(), false, false, false).map(Protocol::Kitty)
        }
        Graphics::Iterm2 => Iterm2::new(fitted, size, false).map(Protocol::ITerm2),
        Graphics::Sixel => Sixel::new(fitted, size, false).map(Protocol::Sixel),
    };
    picture.map_err(|cause| format!("This picture cannot be drawn: {cause}"))
}
