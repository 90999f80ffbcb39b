"""Runs a program in tmux and paints what it shows. Needs tmux, Pillow and the DejaVu fonts."""
import re
import subprocess
import time
import unicodedata

from PIL import Image, ImageDraw, ImageFont

SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 15, 9, 19, 10
FONTS = {
    (bold, italic): ImageFont.truetype(f"DejaVuSansMono{suffix}.ttf", SIZE)
    for bold, italic, suffix in [(False, False, ""), (True, False, "-Bold"), (False, True, "-Oblique"), (True, True, "-BoldOblique")]
}
# Background, foreground, then the eight ANSI colours.
DARK = "1b1d26 d5d9e4 1b1d26 f2777a 8fce8f e8c070 7aa9f7 c99cf0 6ccfd6 d5d9e4".split()
LIGHT = "ffffff 24292f 24292f cf222e 1a7f37 9a6700 0969da 8250df 1b7c83 6e7781".split()
# Drawn as shapes, so that they fill the cell: left, top, right, bottom, in eighths.
BLOCKS = {"▌": (0, 0, 4, 8), "▀": (0, 0, 8, 4), "▎": (0, 0, 2, 8), **{block: (0, 7 - n, 8, 8) for n, block in enumerate("▁▂▃▄▅▆▇█")}}


class Screen:
    """A tmux server of its own, with one window."""

    def __init__(self, socket, command, columns, rows):
        self.socket, self.columns, self.rows = socket, columns, rows
        self.tmux("-f", "/dev/null", "set", "-s", "escape-time", "0", ";", "new", "-d", "-x", str(columns), "-y", str(rows), command)

    def tmux(self, *args):
        return subprocess.run(["tmux", "-u", "-S", self.socket, *args], check=True, capture_output=True, text=True).stdout

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", "--", key)
            time.sleep(0.06)

    def wait_for(self, text):
        for _ in range(200):
            if text in self.tmux("capture-pane", "-p"):
                return
            time.sleep(0.05)
        raise SystemExit(f"never saw {text!r}:\n{self.tmux('capture-pane', '-p')}")

    def close(self):
        self.tmux("kill-server")

    def picture(self, palette=DARK):
        colours = [tuple(bytes.fromhex(colour)) for colour in palette]
        image = Image.new("RGB", (self.columns * CELL_WIDTH + 2 * MARGIN, self.rows * CELL_HEIGHT + 2 * MARGIN), colours[0])
        draw, pen = ImageDraw.Draw(image), {}
        for row, line in enumerate(self.tmux("capture-pane", "-p", "-e", "-N").split("\n")):
            column = 0
            for codes, char in re.findall(r"\x1b\[([\d;:]*)m|(.)", line):
                if not char:
                    restyle(pen, [int(code.split(":")[0] or 0) for code in codes.split(";")], colours)
                    continue
                cells = 2 if unicodedata.east_asian_width(char) in "WF" else 0 if unicodedata.combining(char) else 1
                paint(draw, char, MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, cells, pen, colours)
                column += cells
        return image


def restyle(pen, codes, colours):
    while codes:
        code = codes.pop(0)
        if code == 0:
            pen.clear()
        elif code in (38, 48):
            is_rgb = codes.pop(0) == 2
            pen[code] = tuple(codes.pop(0) for _ in range(3)) if is_rgb else colours[2 + codes.pop(0) % 8]
        elif 30 <= code <= 37 or 40 <= code <= 47:
            pen[code // 10 * 10 + 8] = colours[2 + code % 10]
        elif code < 10:
            pen[code] = True
        else:
            for ended in {22: (1, 2), 39: (38,), 49: (48,)}.get(code, (code - 20,)):
                pen.pop(ended, None)


def paint(draw, char, x, y, cells, pen, colours):
    ink, paper = pen.get(38, colours[1]), pen.get(48, colours[0])
    if 2 in pen:
        ink = tuple((a * 11 + b * 9) // 20 for a, b in zip(ink, paper))
    if 7 in pen:
        ink, paper = paper, ink
    if cells:
        draw.rectangle((x, y, x + cells * CELL_WIDTH - 1, y + CELL_HEIGHT - 1), paper)
    if char in BLOCKS:
        left, top, right, bottom = BLOCKS[char]
        draw.rectangle((x + left * CELL_WIDTH // 8, y + top * CELL_HEIGHT // 8, x + right * CELL_WIDTH // 8 - 1, y + bottom * CELL_HEIGHT // 8 - 1), ink)
    else:
        is_line = "─" <= char <= "╰"
        draw.text((x, y), char, ink, FONTS[1 in pen and not is_line, 3 in pen])
    if 4 in pen:
        draw.line((x, y + CELL_HEIGHT - 3, x + cells * CELL_WIDTH, y + CELL_HEIGHT - 3), ink)
