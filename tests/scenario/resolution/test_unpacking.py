"""What becomes of the contents of a war or a Spring Boot jar, and what is said of the rest."""

from support.archives import jar
from support.classfile import classes
from support.publishing import StoreScenario

LAUNCHERS = "org.springframework.boot.loader.launch."
LOADER = {**classes("boot", LAUNCHERS + "JarLauncher"), "META-INF/services/java.nio.file.spi.FileSystemProvider": ""}


def library(mark):
    return jar({"who.txt": mark, **classes(mark, "lib.Util")})


def boot_archive(entries, root="BOOT-INF", launcher="JarLauncher"):
    own = {f"{root}/classes/{name}": data for name, data in classes("own", "shop.Cart").items()}
    return jar({**LOADER, **own, **entries}, {"Main-Class": LAUNCHERS + launcher, "Start-Class": "shop.Cart"})


class BootsOrder(StoreScenario):
    def test_every_file_among_the_libraries_counts_in_the_archives_order_whatever_the_index_says(self):
        names = ["z.jar", "plain.zip", "more/deep.jar", "a.jar"]
        entries = {"BOOT-INF/lib/": "", **{f"BOOT-INF/lib/{name}": library(name) for name in names},
                   "BOOT-INF/classpath.idx": '- "BOOT-INF/lib/a.jar"\n- "BOOT-INF/lib/z.jar"\n',
                   "BOOT-INF/layers.idx": ""}
        self.start(self.site.write("shop.jar", boot_archive(entries)))
        self.assertEqual(self.server.source_names(), ["shop.jar", "z.jar", "plain.zip", "deep.jar", "a.jar"])
        self.assertServes(self.server.get("/ns/default/app/who.txt"), "z.jar")
        self.assertEqual(self.server.warnings, [])

    def test_a_boot_war_mixes_its_two_folders_and_a_plain_war_does_not(self):
        entries = {f"WEB-INF/{name}": library(name) for name in ("lib-provided/p.jar", "lib/b.zip", "lib/a.jar")}
        self.start()
        self.shop.publish(boot_archive(entries, "WEB-INF", "WarLauncher"), "shop.war")
        self.assertEqual([source["name"] for source in self.shop.call("GET")["loaders"][-1]["sources"]],
                         ["shop.war", "p.jar", "b.zip", "a.jar"])
        server = self.site.serve(self.site.jar("plain.war", entries))
        self.assertEqual(server.source_names(), ["plain.war", "a.jar", "p.jar"])
        self.assertWarnsOf(server, "plain.war", "WEB-INF/lib/b.zip")

    def test_a_file_among_the_libraries_that_is_no_archive_is_left_out_with_a_warning(self):
        self.start(self.site.write("shop.jar", boot_archive({"BOOT-INF/lib/README": "read me"})))
        self.assertEqual(self.server.source_names(), ["shop.jar"])
        self.assertWarnsOf(self.server, "shop.jar", "BOOT-INF/lib/README", "left out")

    def test_a_library_ahead_of_the_classes_is_reported(self):
        self.start(self.site.write("shop.jar", boot_archive({"BOOT-INF/lib/a.jar": library("a"),
                                                             "BOOT-INF/classes/": ""})))
        self.assertWarnsOf(self.server, "shop.jar", "BOOT-INF/lib/a.jar before them")


class LeftOut(StoreScenario):
    def said_by_every_way(self, name, content):
        """The warnings of serve, of publish, and of an upload."""
        self.start(self.site.write(name, content))
        return ["\n".join(self.server.warnings), self.attempt("publish", self.url("published"), name).stderr,
                "\n".join(self.shop.upload(content, name).json()["warnings"])]

    def test_a_war_says_that_its_pages_and_descriptor_are_left_out(self):
        entries = {"META-INF/context.xml": "", "index.jsp": "", "css/": "", "css/shop.css": "", "about.html": "",
                   "WEB-INF/web.xml": "", "WEB-INF/lib/a.jar": library("a"),
                   **{f"WEB-INF/classes/{name}": data for name, data in classes("own", "shop.Cart").items()}}
        for said in self.said_by_every_way("shop.war", jar(entries)):
            self.assertEqual(said.count("not WEB-INF/web.xml, index.jsp, css/shop.css and 2 more;"), 1, said)
            self.assertIn("shop.war", said)

    def test_a_boot_jar_says_what_is_left_out_besides_its_loader(self):
        entries = {"banner.txt": "", "META-INF/SIGNER.SF": "", "META-INF/kept.txt": "", "META-INF/twice.txt": "outer",
                   "BOOT-INF/classes/META-INF/twice.txt": "inner"}
        for said in self.said_by_every_way("shop.jar", boot_archive(entries)):
            self.assertIn("not banner.txt, META-INF/SIGNER.SF, META-INF/twice.txt;", said)
