"""What the tests of the report share."""

import json

KERNEL = "kernels/demo/reader.cpp"
TIMES = "\N{MULTIPLICATION SIGN}"
ONE = {"n": 1}
HANG = {"status": "hang", "message": "core (1, 2) waits\non semaphore 0"}


def sweep(speed=1.0):
    return [({"size": s, "depth": d}, s / d / speed, {"gbps": d * speed}) for s in (64, 128, 256) for d in (1, 2)]


def traces(page, title, part="data"):
    page.wait_for_selector("body:not([aria-busy])")
    return page.locator(f"figure:has(b:text-is({json.dumps(title)})) .plot").evaluate(f"plot => plot.{part}")


def focused(page):
    return page.evaluate("document.activeElement.getAttribute('aria-label') ?? document.activeElement.textContent")


def rows_of(page, where):
    """A table's rows, each by its columns' titles."""
    return page.locator(f"{where} tbody tr").evaluate_all(
        "rows => rows.map(row => Object.fromEntries([...row.cells].map(cell => [cell.dataset.title, cell.innerText])))"
    )
