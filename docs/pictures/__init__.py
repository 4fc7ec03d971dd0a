"""Draws the manual's pictures in Chromium. From the root, run `python -m docs.pictures`."""

from pathlib import Path

IMAGES = Path(__file__).parents[1] / "images"
EXAMPLES = Path(__file__).parents[2] / "examples"
