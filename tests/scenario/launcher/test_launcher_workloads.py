"""Real applications print the same through the launcher as from `java -cp`: cold, from a pack, warm and offline."""

from support import workloads
from support.launcher import LauncherScenario
from support.proxy import spoil, stall

# These neither scan nor turn a resource's URL into text, so their packs must be enough.
NEED_NO_JAR = ("clojure", "h2", "jackson")


@workloads.checked_on_every_jdk
class Workloads(LauncherScenario):
    def check(self, workload, jdk):
        local = workload.run_local(jdk)
        workloads.require_success(self, workload, local, jdk)

        def run(state, *options):
            done = self.launch(*options, self.address, *workload.args, jdk=jdk, jvm_options=workload.options(),
                               cwd=workload.folder)
            self.assertEqual((done.status, done.output.decode()), (0, local.stdout), f"{state}: {done.stderr}")
            self.assertEqual(bool(done.messages), state == "offline", f"{state}: {done.stderr}")
            return [exchange.kind for exchange in self.proxy.take()]

        recorded = self.site.folder / "recorded.txt"
        self.publish("--main", workload.main, *workload.class_path)
        self.assertIn("jars", run("cold", "--record", recorded))

        self.publish("--startup", recorded, *workload.class_path)
        self.cache = self.new_cache()
        if workload.name in NEED_NO_JAR:
            self.proxy.plan = spoil(jars=stall())
        self.assertEqual(run("from a pack").count("packs"), 1)
        self.assertNotIn("packs", run("warm"))

        self.proxy.go_down()
        run("offline")
