"""Real applications print the same from classd as from `java -cp`, on every JDK."""

from concurrent.futures import ThreadPoolExecutor

from support import jdks, workloads
from support.case import Scenario


class Workloads(Scenario):
    """Gets one test per workload and JDK from add_tests."""

    @classmethod
    def setUpClass(cls):
        workloads.launch_classes()
        namespaces = {name: {"app": {"path": workloads.load(name).class_path}} for name in workloads.names()}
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
        if local.returncode != 0 and jdk.major == 8:
            self.skipTest(f"Debian's jars for {workload.name} do not run on JDK 8, even from disk")
        self.assertEqual(local.returncode, 0, local.stderr)
        self.assertNotEqual(local.stdout, "")
        for view, run in runs.items():
            with self.subTest(view):
                served = run.result()
                self.assertEqual((served.returncode, served.stdout), (0, local.stdout), served.stderr)

    def test_all_ten_workloads_are_present(self):
        self.assertEqual(len(self.server.api("namespaces")["namespaces"]), 10)


def add_tests():
    def make_test(name, jdk):
        return lambda self: self.check(workloads.load(name), jdk)

    for name in workloads.names():
        for jdk in jdks.all_jdks():
            title = f"test_{name.replace('-', '_')}_prints_what_it_prints_from_disk_on_jdk_{jdk.major}"
            setattr(Workloads, title, make_test(name, jdk))


add_tests()
