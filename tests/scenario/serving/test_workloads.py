"""Real applications print the same from classd as from `java -cp`, on every JDK."""

from concurrent.futures import ThreadPoolExecutor

from support import workloads
from support.case import Scenario


@workloads.checked_on_every_jdk
class Workloads(Scenario):
    @classmethod
    def setUpClass(cls):
        workloads.launch_classes()
        namespaces = {name: {"app": {"path": workloads.load(name).class_path}}
                      for name in workloads.for_stock_loaders()}
        site = cls.shared_site()
        cls.server = site.serve("--config", site.config(namespaces))

    def check(self, workload, jdk):
        base = f"{self.server.url}/ns/{workload.name}/app"
        urls = {"jar view": base + ".jar"}
        if workload.name not in workloads.NEED_JAR_VIEW:
            urls["class view"] = base + "/"
        with ThreadPoolExecutor() as pool:
            runs = {view: pool.submit(workload.run_from, jdk, url) for view, url in urls.items()}
            local = workload.run_local(jdk)
        workloads.require_success(self, workload, local, jdk)
        for view, run in runs.items():
            with self.subTest(view):
                served = run.result()
                self.assertEqual((served.returncode, served.stdout), (0, local.stdout), served.stderr)

    def test_ten_workloads_suit_a_stock_loader(self):
        self.assertEqual(len(self.server.api("namespaces")["namespaces"]), 10)
