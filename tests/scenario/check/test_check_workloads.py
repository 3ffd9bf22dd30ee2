"""Check on real applications: no false error, every class read, and details that agree with javap."""

import zipfile

from support import javap, jdks, workloads
from support.linkage import CheckScenario, errors


def class_entries(paths):
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            yield from (name for name in archive.namelist() if name.endswith(".class")
                        and not name.startswith("META-INF/") and not name.endswith("module-info.class"))


class Workloads(CheckScenario):
    """Gets one test per workload from add_tests."""

    @classmethod
    def setUpClass(cls):
        cls.loads = {name: workloads.load(name) for name in workloads.names()}
        site = cls.shared_site()
        config = site.config({name: {"app": {"path": load.class_path, "main": load.main}}
                              for name, load in cls.loads.items()})
        cls.server = site.serve("--config", config, env={"JAVA_HOME": jdks.default().home})

    def report_on(self, name):
        """It must have read every class."""
        report = self.server.api(f"namespaces/{name}/check")
        self.assertEqual([finding for finding in report["findings"] if finding["kind"] == "malformed"], [])
        in_jdk = sum(finding["count"] for finding in report["findings"] if "the JDK" in finding.get("winner", ""))
        self.assertGreaterEqual(report["classes"] + in_jdk, len(set(class_entries(self.loads[name].class_path))))
        return report

    def test_the_errors_in_groovy_are_what_a_jvm_throws_when_it_is_asked_for_a_syntax_tree_in_xml(self):
        groovy, found = self.loads["groovy"], errors(self.report_on("groovy"))
        self.assertEqual({(finding["error"], finding["from"], finding["target"].startswith("com.thoughtworks.xstream."))
                          for finding in found},
                         {("NoClassDefFoundError", "org.codehaus.groovy.control.XStreamUtils.serialize", True)})
        done = jdks.default().run("java", "-Dgroovy.ast=xml", "-cp", ":".join(groovy.class_path), groovy.main,
                                  *groovy.args, check=False, cwd=self.site.folder)
        self.assertNotEqual(done.returncode, 0)
        self.assertMentions(done.stderr, "java.lang.NoClassDefFoundError: com/thoughtworks/xstream/")

    def test_fop_reads_its_services_files_itself_and_gives_no_error(self):
        fop, main = workloads.debian_jar("libfop-java:fop.jar"), "org.apache.fop.cli.Main"
        libraries = [workloads.debian_jar(spec) for spec in (
            "libxmlgraphics-commons-java:xmlgraphics-commons.jar", "libcommons-io-java:commons-io.jar",
            "libcommons-logging-java:commons-logging.jar", "libbatik-java:batik-all.jar",
            "libxml-commons-external-java:xml-apis-ext.jar", "libfontbox2-java:fontbox2.jar")]
        page = self.site.write("page.fo", '<root xmlns="http://www.w3.org/1999/XSL/Format"><layout-master-set>'
                               '<simple-page-master master-name="a"><region-body/></simple-page-master>'
                               '</layout-master-set><page-sequence master-reference="a"><flow '
                               'flow-name="xsl-region-body"><block>Hello</block></flow></page-sequence></root>')
        jdks.default().run("java", f"-Duser.home={self.site.folder}", "-cp", ":".join([fop, *libraries]), main, page,
                           self.site.folder / "page.pdf")
        self.assertEqual((self.site.folder / "page.pdf").read_bytes()[:4], b"%PDF")
        report = self.check("--main", main, fop, *libraries)
        self.assertEqual(errors(report), [])
        self.assertIn(("missing-provider", "unreached"), [(each["kind"], each["reach"]) for each in report["findings"]])

    def test_details_of_a_sample_agree_with_javap(self):
        for name in "checkstyle", "clojure", "groovy", "spring-xml":
            with self.subTest(name):
                javap.assert_agreement(self, jdks.newest(), self.server, f"namespaces/{name}/loaders/app",
                                       javap.sample(class_entries(self.loads[name].class_path)))


def add_tests():
    def make_test(name):
        return lambda self: self.assertEqual(errors(self.report_on(name)), [])

    for name in set(workloads.names()) - {"groovy"}:
        setattr(Workloads, f"test_{name.replace('-', '_')}_gives_no_error", make_test(name))


add_tests()
