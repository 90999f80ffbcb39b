//! The sample board's screenshots: sketches of the shop's pages, drawn when the demo starts.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};

use crate::model::{Error, ErrorCode, Result};

/// Left, top, width and height on a grid of 64 by 40, and the colour.
type Patch = (u32, u32, u32, u32, [u8; 3]);

const PAPER: [u8; 3] = [250, 247, 240];
const LEAF: [u8; 3] = [46, 125, 80];
const INK: [u8; 3] = [70, 74, 84];
const FAINT: [u8; 3] = [200, 198, 192];
const CARD: [u8; 3] = [235, 231, 220];
const NOTICE: [u8; 3] = [250, 215, 130];
const FRUIT: [[u8; 3]; 3] = [[214, 69, 65], [240, 160, 50], [130, 80, 150]];

/// A list of three products, with a button on each or a notice and a total.
pub(super) fn shop_page(has_buttons: bool) -> Result<Vec<u8>> {
    const SCALE: u32 = 4;
    let mut patches: Vec<Patch> = vec![(0, 0, 64, 5, LEAF), (3, 2, 12, 1, PAPER), (52, 2, 9, 1, PAPER)];
    for (row, fruit) in (0..).zip(FRUIT) {
        let top = 8 + row * 9;
        let fill = if !has_buttons && row == 2 { NOTICE } else { CARD };
        patches.extend([
            (3, top, 58, 7, fill),
            (4, top + 1, 6, 5, fruit),
            (13, top + 2, 20 - row * 3, 1, INK),
            (13, top + 4, 25, 1, FAINT),
        ]);
        patches.push(if has_buttons { (46, top + 2, 13, 3, LEAF) } else { (53, top + 3, 6, 1, INK) });
    }
    patches.extend((!has_buttons).then_some((44, 35, 17, 3, LEAF)));
    let page = RgbImage::from_fn(64 * SCALE, 40 * SCALE, |x, y| {
        let covers = |(left, top, width, height, _): &&Patch| {
            (*left..left + width).contains(&(x / SCALE)) && (*top..top + height).contains(&(y / SCALE))
        };
        Rgb(patches.iter().rfind(covers).map_or(PAPER, |patch| patch.4))
    });
    let mut png = Cursor::new(Vec::new());
    page.write_to(&mut png, ImageFormat::Png).map_err(|cause| {
        Error::new(ErrorCode::Failed, format!("cannot draw a screenshot: {cause}"), "report this fault")
    })?;
    Ok(png.into_inner())
}
