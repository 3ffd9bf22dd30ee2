"""A start follows the namespace: through a rollback, and through edits under `serve --watch`."""

from start.cases.case import AGENT, agent, app
from start.cases.versions import HEAP, JOBS, PROVIDER, SHOP
from support.classfile import classes
from support.clients import LAUNCHER, LAUNCHER_ARGFILE, RUN, RUN_ARGFILE, ShopScenario, by, by_both_clients


@by(RUN, LAUNCHER, RUN_ARGFILE, LAUNCHER_ARGFILE)
class Rollback(ShopScenario):
    def test_a_rollback_brings_back_the_old_options_agents_and_modules(self):
        for name, data in {"app.jar": app(), "agent.jar": agent(), "shop.jar": SHOP, "jobs.jar": PROVIDER}.items():
            self.site.write(name, data)
        questions = ["System.getProperty('colour')", HEAP, f"{AGENT}.STARTS", "module().getName()", JOBS]
        versions = [
            (["--jvm-option", "-Dcolour=red", "--jvm-option", "-Xmx48m", "--agent", "agent.jar=one", "app.jar"],
             ["red", "-Xmx48m", "premain(one)", "null", ""]),
            (["--jvm-option", "-Dcolour=blue", "--jvm-option", "--add-modules=java.management,java.instrument",
              "--agent", "agent.jar=two", "--module-path", "shop.jar:jobs.jar", "--module", "shop"],
             ["blue", "", "premain(two)", "shop", "p.Job"]),
        ]
        ids = []
        for flags, answers in versions:
            ids.append(self.publish(*flags))
            self.assertPrints(self.launch(self.address, *questions), *answers)
        self.assertEqual(self.classd("rollback", self.url()), ids[0])
        self.assertPrints(self.launch(self.address, *questions), *versions[0][1])
        self.proxy.go_down()
        self.assertPrints(self.launch(self.address, *questions), *versions[0][1])


@by_both_clients
class Watch(ShopScenario):
    def test_the_edit_that_was_just_compiled_is_the_one_that_runs(self):
        self.site.directory("classes", classes("v0", "shop.Cart"))
        url = self.site.serve("--watch", "programs.jar", "classes", "lib.jar").url + "/ns/default"
        for mark in ("v1", "v2", "v3", "v4", "v5"):
            self.site.directory("classes", classes(mark, "shop.Cart"))
            self.assertRuns(self.errands(url=url), mark)
