"""Pictures of the benchmarks' scatter plots, for the docs."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def save_picture(figure: "Figure", path: Path | str, height: int) -> None:
    from playwright.sync_api import sync_playwright

    # Plotly heads a facet with "column=value", and the value says enough.
    figure.for_each_annotation(lambda label: label.update(text=label.text.partition("=")[2]))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": height})
        page.set_content(figure.to_html())
        page.wait_for_selector(".point")
        page.screenshot(path=path)
