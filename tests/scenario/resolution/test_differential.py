"""On random hierarchies, classd picks the same copy of every name as real JVM loaders over the same files.

TEST_SEEDS=500 tries more hierarchies than the usual run does.
"""

import graphlib
import os
from collections import namedtuple
from pathlib import Path
from urllib.parse import quote, unquote

from support import jdks
from support.case import Scenario
from support.classfile import class_path
from support.hierarchies import CLASSES, NAMES, RESOURCES, VERSIONS, Hierarchy, config_of, mark_of, source_of
from support.probe import Probe

SEEDS = range(int(os.environ.get("TEST_SEEDS", 20)))

# What real loaders say about one loader of one hierarchy. Each field maps names to the answer.
Verdict = namedtuple("Verdict", "winners own_winners defining_loaders holders")


def winners(probe, loader):
    """The mark of the copy that a JVM's loader finds for each name; None for a miss."""
    found = {class_path(name): probe.mark(loader, name) for name in CLASSES}
    for name in RESOURCES:
        content = probe.resource(loader, name)
        found[name] = content and mark_of(content)
    return found


def judge(probe, hierarchy):
    """Builds the hierarchy from the files on disk, and returns a Verdict for each loader."""
    verdicts = {}
    for loader, settings in hierarchy.loaders.items():
        path = [Path(source) for source in settings["path"]]
        probe.loader(loader, *path, parent=hierarchy.parent_of(loader), child_first="delegation" in settings,
                     parent_first=settings.get("parent_first", ()))
        loaded = {class_path(name): probe.load(loader, name) for name in CLASSES}
        verdicts[loader] = Verdict(
            winners(probe, loader),
            winners(probe, probe.loader("own " + loader, *path)),
            {name: found and found.loader for name, found in loaded.items()},
            {name: {source_of(mark_of(copy)) for copy in probe.resources(loader, name)} for name in NAMES})
    probe.close_loaders()
    return verdicts


class Differential(Scenario):
    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        cls.hierarchies = [Hierarchy(site, seed) for seed in SEEDS]
        cls.server = site.serve("--config", config_of(site, {each.name: each.loaders for each in cls.hierarchies}))
        cls.probes = [cls.enterClassContext(Probe(jdk)) for jdk in jdks.all_jdks()]
        cls.verdicts = {(probe, each.name): judge(probe, each) for probe in cls.probes for each in cls.hierarchies}

    def for_every_loader(self, check):
        """Calls check(probe, namespace, loader, verdict) for each loader of each hierarchy on each JDK."""
        for (probe, namespace), verdicts in self.verdicts.items():
            with self.subTest(namespace=namespace, jdk=probe.jdk.major):
                try:
                    for loader, verdict in verdicts.items():
                        check(probe, namespace, loader, verdict)
                finally:
                    probe.close_loaders()

    def remote_winners(self, probe, namespace, view):
        return winners(probe, probe.loader(view, f"{self.server.url}/ns/{namespace}/{view}"))

    def jar_view_status(self, namespace, loader):
        return self.server.head(f"/ns/{namespace}/{loader}.jar").status

    def test_a_stock_loader_on_the_class_view_finds_the_same_copies(self):
        def check(probe, namespace, loader, verdict):
            self.assertEqual(self.remote_winners(probe, namespace, loader + "/"), verdict.winners, loader)

        self.for_every_loader(check)

    def test_own_finds_the_same_copies_as_a_loader_without_parents(self):
        def check(probe, namespace, loader, verdict):
            for view in (loader + ";own/", loader + ";own.jar"):
                self.assertEqual(self.remote_winners(probe, namespace, view), verdict.own_winners, view)

        self.for_every_loader(check)

    def test_headers_name_the_loader_that_defines_each_class_and_its_source(self):
        def check(probe, namespace, loader, verdict):
            for name, defined_by in verdict.defining_loaders.items():
                if defined_by:
                    headers = self.server.head(f"/ns/{namespace}/{loader};java={probe.jdk.major}/{quote(name)}").headers
                    self.assertEqual((headers["Classd-Loader"], unquote(headers["Classd-Source"] or "")),
                                     (defined_by, source_of(verdict.winners[name])), (loader, name))

        self.for_every_loader(check)

    def test_explain_names_the_same_winner_and_every_source_that_has_a_copy(self):
        def check(probe, namespace, loader, verdict):
            for name, mark in verdict.winners.items():
                report = self.server.explain(f"{loader};java={probe.jdk.major}", namespace, resource=name)
                holders = {report["source"], *(copy["source"] for copy in report["shadowed"])} - {None}
                self.assertEqual((report["found"], report["source"], holders),
                                 (bool(mark), mark and source_of(mark), verdict.holders[name]), (loader, name))

        self.for_every_loader(check)

    def test_a_stock_loader_on_the_jar_view_finds_the_same_copies_wherever_it_answers(self):
        def check(probe, namespace, loader, verdict):
            if self.jar_view_status(namespace, loader) != 409:
                self.assertEqual(self.remote_winners(probe, namespace, loader + ".jar"), verdict.winners, loader)

        self.for_every_loader(check)

    def test_the_jar_view_refuses_only_where_no_flat_order_exists(self):
        statuses = set()
        for hierarchy in self.hierarchies:
            for loader in hierarchy.loaders:
                status = self.jar_view_status(hierarchy.name, loader)
                statuses.add(status)
                if status == 409:
                    with self.subTest(namespace=hierarchy.name, loader=loader):
                        self.assertIsNone(self.flat_order(hierarchy, loader))
        self.assertEqual(statuses, {200, 409})

    def flat_order(self, hierarchy, loader):
        """An order of sources with each winner ahead of the copies that it shadows on any Java, or None.

        It rests on explain, which another test holds against the JVM, since not every version of Java is installed.
        """
        questions = [(version, name) for version in {max(8, int(each)) for each in VERSIONS} for name in NAMES]
        questions += [(8, name) for name in hierarchy.entry_names.difference(NAMES)]
        order = graphlib.TopologicalSorter()
        for version, name in questions:
            report = self.server.explain(f"{loader};java={version}", hierarchy.name, resource=name)
            for copy in report["shadowed"]:
                if copy["source"] != report["source"]:
                    order.add(copy["source"], report["source"])
        try:
            return list(order.static_order())
        except graphlib.CycleError:
            return None
