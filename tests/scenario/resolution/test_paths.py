"""Every form of a loader's `path`, and what a Class-Path adds to it."""

import io
import os
import zipfile

from support.archives import STORED, Entry, jar
from support.case import Scenario
from support.classfile import classes
from support.probe import Probe
from support.publishing import ADMIN, Publisher, sha256


class PathScenario(Scenario):
    def jars(self, *names):
        for name in names:
            self.site.jar(name, {"who.txt": name})

    def serve(self, *path):
        return self.site.serve_loaders(app={"path": list(path)})


class Forms(PathScenario):
    def test_bare_sources_are_the_app_loader_of_the_default_namespace(self):
        self.jars("b.jar", "a.zip", "no-extension")
        server = self.site.serve("b.jar", "a.zip", "no-extension")
        self.assertEqual(server.source_names("app", "default"), ["b.jar", "a.zip", "no-extension"])
        self.assertServes(server.get("/ns/default/app/who.txt"), "b.jar")

    def test_colons_separate_sources(self):
        self.jars("a.jar", "b.jar", "lib/c.jar")
        for server in (self.serve("b.jar:lib/*:a.jar"), self.site.serve("b.jar:lib/*:a.jar")):
            self.assertEqual(server.source_names(), ["b.jar", "c.jar", "a.jar"])

    def test_a_star_takes_a_folders_jars_by_name(self):
        self.jars("lib/b.jar", "lib/a.jar", "lib/C.JAR", "lib/.hidden.jar", "lib/d.Jar", "lib/e.zip", "lib/sub/f.jar")
        self.site.write("lib/README", "not a jar")
        self.assertEqual(self.serve("lib/*").source_names(), [".hidden.jar", "C.JAR", "a.jar", "b.jar"])

    def test_other_globs_take_what_they_match(self):
        self.jars("two/lib/b-1.jar", "one/lib/a-1.jar", "one/lib/a-10.jar")
        self.assertEqual(self.serve("*/lib/[ab]-?.jar").source_names(), ["a-1.jar", "b-1.jar"])

    def test_a_glob_that_matches_nothing_is_an_error(self):
        self.assertIn("lib/shop-*.jar", self.refusal("lib/shop-*.jar"))

    def test_paths_are_relative_to_the_configuration_whatever_its_folder_is_called(self):
        self.jars("etc [1]/lib/a.jar", "lib/a.jar")
        for path in ("lib/a.jar", "lib/*", "lib/?.jar"):
            with self.subTest(path):
                config = self.site.config({"default": {"app": {"path": [path]}}}, "etc [1]/classd.json")
                self.assertServes(self.site.serve("--config", config).get("/ns/default/app/who.txt"),
                                  "etc [1]/lib/a.jar")

    def test_a_jar_named_twice_counts_once(self):
        self.jars("a.jar", "b.jar")
        self.assertEqual(self.serve("a.jar", "b.jar", "./a.jar").source_names(), ["a.jar", "b.jar"])

    def test_two_jars_may_share_a_base_name(self):
        self.site.jar("one/lib.jar", {"one": "1"})
        self.site.jar("two/lib.jar", {"two": "2"})
        server = self.serve("one/lib.jar", "two/lib.jar")
        with Probe() as probe:
            for view in ("app/", "app.jar"):
                loader = probe.loader(view, f"{server.url}/ns/default/{view}")
                self.assertEqual([probe.resource(loader, name) for name in ("one", "two")], [b"1", b"2"], view)


class Directories(PathScenario):
    def test_a_directory_becomes_a_stored_sorted_jar_under_its_base_name(self):
        self.site.directory("out/classes", {"b.txt": "b", "a/x.txt": "x", "a.txt": "a", "B.txt": "B"})
        server = self.serve("out/classes/")
        [source] = server.loaders()["app"]["sources"]
        self.assertEqual(source["name"], "classes")
        packed = zipfile.ZipFile(io.BytesIO(server.get(f"/ns/default/_jars/{source['sha256']}/classes").body))
        self.assertEqual(packed.namelist(), ["B.txt", "a.txt", "a/", "a/x.txt", "b.txt"])
        self.assertEqual({entry.compress_type for entry in packed.infolist()}, {zipfile.ZIP_STORED})

    def test_a_directory_keeps_its_file_times_in_any_time_zone(self):
        os.utime(self.site.write("classes/a.clj", "a"), (0, 1_600_000_000))
        servers = [self.site.serve("classes", env={"TZ": zone}) for zone in ("EST5", "JST-9")]
        for server in servers:
            self.assertEqual(server.get("/ns/default/app/a.clj").headers["Last-Modified"],
                             "Sun, 13 Sep 2020 12:26:40 GMT")
        self.assertEqual(servers[0].snapshot(), servers[1].snapshot())

    def test_an_empty_directory_is_a_source(self):
        self.assertEqual(self.site.serve(self.site.directory("classes", {})).source_names(), ["classes"])

    def test_a_symlink_is_followed_only_within_the_directory(self):
        folder = self.site.directory("classes", {"real.txt": "real"})
        self.site.write("classes-private/key.txt", "private")
        (folder / "inside.txt").symlink_to("real.txt")
        (folder / "outside.txt").symlink_to("../classes-private/key.txt")
        (folder / "elsewhere").symlink_to("../classes-private")
        server = self.serve("classes")
        self.assertServes(server.get("/ns/default/app/inside.txt"), "real")
        for link, name in (("outside.txt", "outside.txt"), ("elsewhere", "elsewhere/key.txt")):
            self.assertMisses(server.get("/ns/default/app/" + name))
            self.assertWarnsOf(server, link)

    def test_loops_dangling_links_and_pipes_do_not_stop_the_import(self):
        folder = self.site.directory("classes", {"real.txt": "real"})
        (folder / "loop").symlink_to(".")
        (folder / "dangling").symlink_to("absent")
        os.mkfifo(folder / "pipe")
        server = self.serve("classes")
        self.assertServes(server.get("/ns/default/app/real.txt"), "real")
        self.assertMisses(server.get("/ns/default/app/pipe"))


class ClassPaths(PathScenario):
    def test_expansion_is_depth_first_and_says_who_brought_each_jar(self):
        self.jars("c.jar", "d.jar", "z.jar")
        self.site.jar("a.jar", {}, {"Class-Path": "b.jar c.jar"})
        self.site.jar("b.jar", {}, {"Class-Path": "d.jar a.jar"})
        sources = self.serve("a.jar", "z.jar", "d.jar").loaders()["app"]["sources"]
        self.assertEqual([(source["name"], source.get("via")) for source in sources],
                         [("a.jar", None), ("b.jar", "a.jar"), ("d.jar", "b.jar"), ("c.jar", "a.jar"), ("z.jar", None)])

    def test_entries_may_be_absolute_or_file_urls(self):
        self.jars("lib/b.jar", "lib/c.jar", "lib/d.jar")
        lib = self.site.folder / "lib"
        self.site.jar("app/a.jar", {}, {"Class-Path": f"../lib/b.jar {lib}/c.jar file://{lib}/d.jar"})
        server = self.site.serve("--allow-folder", "lib", "app/a.jar")
        self.assertEqual(server.source_names(), ["a.jar", "b.jar", "c.jar", "d.jar"])

    def test_a_symlinked_jar_keeps_its_name_and_finds_neighbours_beside_its_target(self):
        self.jars("real/b.jar", "b.jar")
        (self.site.folder / "a.jar").symlink_to(self.site.jar("real/a-1.0.jar", {}, {"Class-Path": "b.jar"}))
        server = self.serve("a.jar")
        self.assertEqual(server.source_names(), ["a.jar", "b.jar"])
        self.assertServes(server.get("/ns/default/app/who.txt"), "real/b.jar")

    def test_an_entry_that_cannot_be_followed_is_skipped_with_a_warning(self):
        self.jars("b.jar")
        self.site.write("broken.jar", "not a jar")
        for entry in ("missing.jar", "broken.jar", "%zz.jar", "jar:file:b.jar!/"):
            with self.subTest(entry):
                self.site.jar("a.jar", {}, {"Class-Path": f"{entry} b.jar"})
                server = self.serve("a.jar")
                self.assertEqual(server.source_names(), ["a.jar", "b.jar"])
                self.assertWarnsOf(server, "a.jar", entry)

    def test_a_directory_in_a_class_path_is_not_published(self):
        self.site.write("app/password.txt", "private")
        self.site.write("app/conf/password.txt", "private")
        for entry in (".", "./", "conf/"):
            with self.subTest(entry):
                self.site.jar("app/a.jar", {}, {"Class-Path": entry})
                server = self.serve("app/a.jar")
                self.assertMisses(server.get("/ns/default/app/password.txt"))
                self.assertWarnsOf(server, "a.jar", "director")


def library(mark):
    return jar({"who.txt": mark, **classes(mark, "lib." + mark.capitalize(), "shop.Cart")})


class Bundles(PathScenario):
    def war(self):
        return jar([("index.html", "page"), ("WEB-INF/web.xml", "<web-app/>"),
                    ("WEB-INF/lib/z.jar", library("z")), Entry("WEB-INF/lib/a.jar", library("a"), STORED),
                    ("WEB-INF/lib/notes.txt", "not a jar"), ("WEB-INF/classes/who.txt", "own"),
                    *(("WEB-INF/classes/" + name, data) for name, data in classes("own", "shop.Cart").items())])

    def boot_jar(self, extra=()):
        return jar([("org/springframework/boot/loader/JarLauncher.class", "launcher"),
                    Entry("BOOT-INF/lib/z.jar", library("z"), STORED),
                    Entry("BOOT-INF/lib/a.jar", library("a"), STORED),
                    ("BOOT-INF/classes/who.txt", "own"), *extra],
                   {"Main-Class": "org.springframework.boot.loader.JarLauncher", "Start-Class": "shop.Cart",
                    "Spring-Boot-Classes": "BOOT-INF/classes/", "Spring-Boot-Lib": "BOOT-INF/lib/"})

    def test_a_war_gives_its_classes_then_its_libraries_in_its_own_order(self):
        server = self.site.serve(self.site.write("shop.war", self.war()))
        self.assertEqual([(source["name"], source.get("via")) for source in server.loaders()["app"]["sources"]],
                         [("shop.war", None), ("z.jar", "shop.war"), ("a.jar", "shop.war")])
        self.assertServes(server.get("/ns/default/app/who.txt"), "own")

    def test_a_wars_pages_and_descriptors_are_not_on_the_class_path(self):
        server = self.site.serve(self.site.write("shop.war", self.war()))
        for name in ("index.html", "WEB-INF/web.xml", "WEB-INF/classes/who.txt", "WEB-INF/lib/a.jar"):
            self.assertMisses(server.get("/ns/default/app/" + name))

    def test_a_jvm_loads_from_a_war_in_both_views(self):
        server = self.site.serve(self.site.write("shop.war", self.war()))
        with Probe() as probe:
            for view in ("app/", "app.jar"):
                loader = probe.loader(view, f"{server.url}/ns/default/{view}")
                self.assertEqual([probe.mark(loader, name) for name in ("shop.Cart", "lib.A", "lib.Z")],
                                 ["own", "a", "z"], view)

    def test_an_executable_boot_jar_gives_its_classes_then_its_libraries(self):
        server = self.site.serve(self.site.write("shop.jar", b"#!/bin/sh\nexit\n" + self.boot_jar()))
        self.assertEqual(server.source_names(), ["shop.jar", "z.jar", "a.jar"])
        self.assertServes(server.get("/ns/default/app/who.txt"), "own")
        self.assertEqual(server.get("/ns/default/app/shop/Cart.class").headers["Classd-Source"], "z.jar")

    def test_an_archive_that_starts_itself_or_only_carries_such_folders_stays_whole_also_as_an_upload(self):
        boot = "org.springframework.boot.loader."
        web, inner = {"WEB-INF/classes/who.txt": "web"}, {"BOOT-INF/classes/who.txt": "", "BOOT-INF/lib/a.jar": jar({})}
        own = classes("own", "Main")
        archives = {
            "main-at-root.war": jar({**web, **own}, {"Main-Class": "Main"}),
            "main-by-class-path.war": jar(web, {"Main-Class": "Main", "Class-Path": "main-at-root.war"}),
            "only-a-descriptor.war": jar({"WEB-INF/web.xml": "", **own}),
            "own-launcher.jar": jar({**inner, **own}, {"Main-Class": "Main", "Start-Class": "shop.Cart"}),
            "library.jar": jar({**inner, **own}),
            "resources.jar": jar({"BOOT-INF/lib/a.jar": jar({})}),
            "agent-at-root.jar": self.boot_jar(own.items()),
            "properties.jar": jar({**inner, **classes("boot", boot + "PropertiesLauncher")},
                                  {"Main-Class": boot + "PropertiesLauncher", "Start-Class": "shop.Cart"}),
        }
        server = self.site.serve("--data", "data", *(self.site.write(*item) for item in archives.items()),
                                 env={"CLASSD_ADMIN_TOKEN": ADMIN})
        for name, data in archives.items():
            Publisher(server).publish(data, name)
        for namespace in ("default", "shop"):
            sources = server.loaders(namespace)["app"]["sources"]
            self.assertEqual({source["name"]: source["sha256"] for source in sources},
                             {name: sha256(data) for name, data in archives.items()})

    def test_a_war_that_cannot_start_itself_says_which_classes_it_leaves_out(self):
        entries = {**classes("applet", "Applet"), "WEB-INF/classes/shop/Cart.class": "own"}
        server = self.site.serve(self.site.jar("shop.war", entries, {"Main-Class": "shop.Cart"}))
        self.assertServes(server.get("/ns/default/app/shop/Cart.class"), "own")
        self.assertWarnsOf(server, "shop.war", "outside WEB-INF/classes")

    def test_a_nested_librarys_class_path_never_reaches_the_disk(self):
        private = self.site.jar("private.jar", {"private.txt": "private"})
        self.site.jar("shop.war", {"WEB-INF/lib/a.jar": jar({}, {"Class-Path": f"private.jar {private}"})})
        self.assertMisses(self.site.serve("shop.war").get("/ns/default/app/private.txt"))

    def test_a_broken_library_stops_the_start_and_is_named(self):
        self.site.jar("shop.war", {"WEB-INF/lib/broken.jar": "not a jar"})
        self.assertMentions(self.refusal("shop.war"), "shop.war", "broken.jar")
