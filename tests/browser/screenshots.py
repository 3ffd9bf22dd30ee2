"""Usage: screenshots.py FOLDER

Pictures every view, wide and narrow, light and dark. console.png and releases.png are for docs/images.
"""

import contextlib
import itertools
import sys
import time
from pathlib import Path

from harness.console import Console
from harness.shop import VIEWS, serve_shop
from harness.story import RELEASE_VIEWS, tell_story
from support.case import Site
from support.publishing import ADMIN

WIDTHS = {"wide": 1200, "narrow": 375}
DIALOGS = {"promote": "Promote", "canary": "Change share", "rollback": "Roll back to this"}


def make_traffic(server):
    for burst in (5, 40, 25, 60, 10):
        for name in ("com/acme/Cart.class", "com/acme/Shop.class", "log.properties", "log.xml") * burst:
            server.get(f"/ns/shop/app/{name}")
        server.get("/ns/shop@stabel/app.jar")
        time.sleep(2)


def capture(page, route, path, width, scheme, height=None, scale=1):
    """Without a height, it takes the whole page."""
    page.browser.emulate(width, 500, scheme, scale)
    page.open(route)
    page.browser.emulate(width, height or page.browser.script("return document.documentElement.scrollHeight"),
                         scheme, scale)
    page.settle()
    path.write_bytes(page.browser.screenshot())


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as cleanup:
        server = serve_shop(Site(cleanup.callback))
        page = Console(server.url)
        capture(page, VIEWS["resolve"], folder / "console.png", 1100, "light", height=836, scale=1.5)
        tell_story(server)
        make_traffic(server)
        page.sign_in(ADMIN)
        capture(page, RELEASE_VIEWS["releases"], folder / "releases.png", 1100, "light", height=1000, scale=1.2)
        for (shape, width), scheme in itertools.product(WIDTHS.items(), ("light", "dark")):
            for name, route in {**VIEWS, **RELEASE_VIEWS}.items():
                capture(page, route, folder / f"{name}-{shape}-{scheme}.png", width, scheme)
            for name, label in DIALOGS.items():
                page.browser.emulate(width, 800, scheme)
                page.open(RELEASE_VIEWS["releases"])
                page.click(label, "main")
                (folder / f"{name}-{shape}-{scheme}.png").write_bytes(page.browser.screenshot())
                page.click("Cancel", "dialog")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
