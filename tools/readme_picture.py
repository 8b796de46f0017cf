"""Draws docs/status.png from an invented record: python tools/readme_picture.py. Needs chromium on PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DAYS = {
    "2026-03-02": """
        Pinned: Money is stored as whole cents
        Pinned: Never edit generated clients by hand (Scope: src/gen/**)
        Decision: Invoices are rounded half to even (Reason: the auditors asked for it)
        TODO: Export invoices as CSV
        TODO: Send receipts by e-mail
    """,
    "2026-05-18": """
        Done: #1 one file a month (evidence: PR #41)
        Done: Checkout remembers the last address
        TODO: P0 Refunds fail for split payments
        TODO: Translate the checkout into Norwegian
    """,
    "2026-06-08": """
        Done: #2 they go out through Postmark
        Doing: #4 (Owner: Ana)
        TODO: Show stock levels on the product page
        TODO: Accept Vipps payments
        Blocked: #7 the merchant agreement is not signed
        Question: Do we ship to Svalbard?
    """,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        shop = Path(scratch, "shop")
        shop.mkdir()

        def run(day: str, *arguments: str) -> None:
            environment = {**os.environ, "RECORDER_TODAY": day}
            subprocess.run([sys.executable, "-m", "recorder", *arguments], cwd=shop, env=environment, check=True)

        for day, lines in DAYS.items():
            run(day, "record", "--text", "\n".join(map(str.strip, lines.splitlines())))
        run(max(DAYS), "status", "--html", "status.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 700})
        page.goto((shop / "status.html").as_uri())
        page.screenshot(path=Path(__file__).parent.parent / "docs" / "status.png")


if __name__ == "__main__":
    main()
