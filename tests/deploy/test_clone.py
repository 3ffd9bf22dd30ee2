"""A newcomer's first hour with what is committed: the README's first screen, the tutorial, and installing.

The tests share one clone, so that only the first of them waits for a build.
"""

import os
import unittest
from unittest import mock

from harness import pages
from harness.case import Deployment, workload
from harness.tools import run
from support.network import enter_private_network
from support.paths import ROOT, scratch_dir

needs_own_network = unittest.skipUnless(os.geteuid() == 0, "the pages name a port, and only root can make a network")


@unittest.skipUnless((ROOT / ".git").exists(), "this copy of the source is not a git repository")
class Clone(Deployment):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.clone = scratch_dir() / "clone"
        run("git", "clone", "--depth", "1", ROOT.as_uri(), cls.clone)

    @needs_own_network
    def test_first_screen_of_the_readme_works_as_written(self):
        enter_private_network(self.addCleanup)
        first_screen = (ROOT / "README.md").read_text().partition("\n## ")[0]
        serve, start, test = pages.steps(first_screen)
        pages.Terminal(self, self.clone, "first").start(serve)
        second = pages.Terminal(self, self.clone, "second")
        second.run(start)
        self.assertEqual(second.failures, [])
        # This test is a part of that command, so it cannot run it too.
        self.assertIn(f"\n{test.commands.strip()} all ", (ROOT / ".ci/run").read_text())

    @needs_own_network
    def test_tutorial_works_as_written_and_leaves_nothing_behind(self):
        enter_private_network(self.addCleanup)
        terminal = pages.Terminal(self, self.clone, "terminal")
        for step in pages.steps((ROOT / "docs/tutorial.md").read_text()):
            terminal.run(step)
        self.assertEqual(terminal.failures, ["classd diff $URL $URL@next", "classd run $URL", "classd check $URL",
                                             "classd publish --check $URL shop.jar money-2.jar"])
        self.assertEqual(run("git", "-C", self.clone, "status", "--porcelain").stdout, "")
        self.assertFalse((self.clone / "build/tutorial").exists())

    def test_once_installed_it_serves_a_class_the_console_and_the_launcher_without_its_source(self):
        prefix = self.site.folder / "prefix"
        run(self.clone / "dev", "build", timeout=pages.BUILD_SECONDS)
        run("cmake", "--install", self.clone / "build/run", "--prefix", prefix)
        installed = (self.clone / "build/run/install_manifest.txt").read_text().split()
        self.addCleanup(self.clone.rename(self.clone.with_name("hidden")).rename, self.clone)

        files = ("bin/classd", "share/classd/classd-launcher.jar", "share/classd/classd-launcher.pom",
                 "share/man/man1/classd.1", "share/bash-completion/completions/classd",
                 "share/zsh/site-functions/_classd", "share/fish/vendor_completions.d/classd.fish")
        self.assertCountEqual(installed, [str(prefix / name) for name in files])
        with mock.patch.dict(os.environ, CLASSD_BIN=str(prefix / "bin/classd")):
            server = self.site.serve(*workload().class_path)
        self.assertServesEverything("default", prefix / "share/classd/classd-launcher.jar", server.port)
