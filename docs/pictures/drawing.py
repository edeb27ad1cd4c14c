"""A screen as a small PNG. It needs rsvg-convert and the font DejaVu Sans Mono."""

import html
import io
import re
import subprocess
from pathlib import Path
from typing import Any

from PIL import Image
from textual.app import App

CELL_WIDTH, CELL_HEIGHT, BASELINE = 12.2, 24.4, 18.5  # of Rich's SVG
TEXT = re.compile(r'<text class="([^"]+)" x="([\d.]+)" y="([\d.]+)"[^>]*>([^<]*)</text>')
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


def _glyph(style: str, x: float, y: float, character: str) -> str:
    dots = ord(character) - 0x2800
    if not 0 <= dots < 256:
        # As in a terminal, a box's sides reach the next line.
        stretch = f' transform="matrix(1 0 0 1.1 0 {-0.1 * (y - 6):.1f})"' if character in "│▐█" else ""
        return f'<text class="{style}" x="{x:.1f}" y="{y}"{stretch}>{html.escape(character)}</text>'
    return "".join(
        f'<circle class="{style}" cx="{x + CELL_WIDTH * (column + 0.5) / 2:.1f}" r="2.1"'
        f' cy="{y - BASELINE + CELL_HEIGHT * (row + 0.5) / 4:.1f}"/>'
        for bit, (column, row) in enumerate(BRAILLE_DOTS)
        if dots >> bit & 1
    )


def _on_the_grid(run: re.Match[str]) -> str:
    """rsvg-convert ignores textLength, so each character is placed by itself."""
    style, x, y, text = run[1], float(run[2]), float(run[3]), html.unescape(run[4])
    cells = ((x + place * CELL_WIDTH, character) for place, character in enumerate(text))
    return "".join(_glyph(style, x, y, character) for x, character in cells if not character.isspace())


def save_picture(app: App[Any], path: Path, zoom: float = 0.8) -> None:
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)
    frame, matrix, screen = svg.replace("Fira Code", "DejaVu Sans Mono").rpartition("-matrix")
    svg = frame + matrix + TEXT.sub(_on_the_grid, screen)
    png = subprocess.run(
        ["rsvg-convert", f"--zoom={zoom}"], input=svg.encode(), capture_output=True, check=True
    )
    Image.open(io.BytesIO(png.stdout)).quantize(256).save(path, optimize=True)
