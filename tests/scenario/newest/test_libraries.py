"""The suite newest really runs on conda-forge's libraries, and was compiled with their headers."""

import os
import re
import subprocess
from pathlib import Path

from support.case import Scenario
from support.paths import classd_binary

PREFIX = Path(os.environ["TEST_NEWEST_LIBRARIES"]).resolve()

# With its header, and its version in Debian 13.
LIBRARIES = {"libzip": ("zip.h", (1, 11)), "libmicrohttpd": ("microhttpd.h", (1, 0)),
             "libcurl": ("curl/curl.h", (8, 14))}


def folders_of(pattern, listing):
    return {Path(path).resolve().parent for path in re.findall(rf"(/.*/{pattern})$", listing, re.MULTILINE)}


class Libraries(Scenario):
    def test_the_running_server_maps_them_and_no_other_copy(self):
        server = self.site.serve(self.site.jar("app.jar", {"a.txt": "a"}))
        maps = Path(f"/proc/{server.process.pid}/maps").read_text()
        for name in LIBRARIES:
            self.assertEqual(folders_of(rf"{name}\.so[.\d]*", maps), {PREFIX / "lib"}, name)

    def test_the_compiler_read_their_headers_and_no_other_copy(self):
        read = subprocess.run(["ninja", "-C", classd_binary().parent, "-t", "deps"], capture_output=True, text=True,
                              check=True, timeout=60).stdout
        for header, _ in LIBRARIES.values():
            self.assertEqual(folders_of(re.escape(header), read), {(PREFIX / "include" / header).parent}, header)

    def test_they_are_at_least_as_new_as_those_of_debian_13(self):
        for name, (_, oldest) in LIBRARIES.items():
            found = re.search(r"\nVersion: (\d+)\.(\d+)", (PREFIX / f"lib/pkgconfig/{name}.pc").read_text())
            self.assertGreaterEqual(tuple(map(int, found.groups())), oldest, name)
