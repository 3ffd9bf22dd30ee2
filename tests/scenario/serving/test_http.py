"""The rules of HTTP that JVMs and caches rely on."""

import hashlib
import io
import os
import zipfile

from support.archives import MANIFEST, Entry
from support.case import Scenario
from support.classfile import marked_class

CART = marked_class("com.acme.Cart", "shop")
CART_PATH = "com/acme/Cart.class"
VERSIONED = {"v.txt": "base", "META-INF/versions/9/v.txt": "9", "META-INF/versions/17/v.txt": "17",
             "META-INF/versions/11/new.txt": "new", "META-INF/about.txt": "base",
             "META-INF/versions/9/META-INF/about.txt": "9"}
ODD_NAMES = {"a b.txt": "a%20b.txt", "a+b.txt": "a+b.txt", "100%.txt": "100%25.txt", "%41.txt": "%2541.txt",
             "#?;=.txt": "%23%3f%3b%3d.txt", "$!&'()*,:@~.txt": "$!&'()*,:@~.txt", "\u00e9.txt": "%c3%a9.txt",
             "\u00e8.txt": "%C3%A8.txt", "\U0001F600.txt": "%f0%9f%98%80.txt", "back\\slash": "back%5cslash"}


class Shop(Scenario):
    """The namespace `shop`, with a plugin under app under ext, and its neighbour `bank`."""

    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        site.write("private.txt", "private")
        site.jar("common.jar", {"both.txt": "ext", "ext.txt": "ext"})
        cls.jar = site.jar("my shop.jar", [Entry(CART_PATH, CART, time=(2021, 3, 4, 5, 6, 8)), ("both.txt", "app"),
                                           ("empty.txt", ""), ("listed/", ""), ("implied/file.txt", "file"),
                                           *((name, name) for name in ODD_NAMES)]).read_bytes()
        site.jar("versions.jar", VERSIONED, {"Multi-Release": "true"})
        site.directory("classes", {"dir/file.txt": "file"})
        site.jar("plugin.jar", {"plugin.txt": "private"})
        site.jar("bank.jar", {"bank.txt": "private"})
        config = site.config({
            "shop": {"ext": {"path": ["common.jar"]}, "app": {"path": ["my shop.jar", "versions.jar", "classes"]},
                     "plugin": {"path": ["plugin.jar"]}},
            "bank": {"app": {"path": ["bank.jar"]}}})
        # A zip's times have no zone, and the answer must not depend on the server's.
        cls.server = site.serve("--config", config, env={"TZ": "EST5"})
        cls.snapshot = cls.server.snapshot("shop")
        cls.digest = hashlib.sha256(cls.jar).hexdigest()
        cls.cart = "/ns/shop/app/" + CART_PATH
        cls.blob = f"/ns/shop/_jars/{cls.digest}/my%20shop.jar"


class ClassView(Shop):
    def test_an_answer_says_where_it_came_from(self):
        reply = self.server.get("/ns/shop/plugin/" + CART_PATH)
        self.assertServes(reply, CART)
        self.assertEqual([reply.headers[name] for name in ("Classd-Loader", "Classd-Source", "Classd-Snapshot")],
                         ["app", "my%20shop.jar", self.snapshot])

    def test_last_modified_is_the_entrys_time_read_as_utc(self):
        self.assertEqual(self.server.get(self.cart).headers["Last-Modified"], "Thu, 04 Mar 2021 05:06:08 GMT")

    def test_nothing_is_compressed_for_a_client_that_did_not_ask(self):
        self.assertIsNone(self.server.get(self.cart).headers["Content-Encoding"])

    def test_an_empty_entry_is_found(self):
        self.assertServes(self.server.get("/ns/shop/app/empty.txt"), b"")

    def test_a_folder_is_found_only_where_the_jar_lists_it(self):
        for name in ("listed", "listed/"):
            self.assertServes(self.server.get("/ns/shop/app/" + name), b"")
        self.assertMisses(self.server.get("/ns/shop/app/implied/"))

    def test_the_parent_wins_unless_own_is_asked_for(self):
        self.assertServes(self.server.get("/ns/shop/app/both.txt"), "ext")
        self.assertServes(self.server.get("/ns/shop/app;own/both.txt"), "app")
        self.assertServes(self.server.get("/ns/shop/app/both.txt"), "ext")
        self.assertMisses(self.server.get("/ns/shop/app;own/ext.txt"))

    def test_a_miss_is_an_empty_404_that_keeps_the_connection(self):
        with self.server.connect() as client:
            client.request("GET", self.cart)
            first = client.connection.sock
            for path in ("/ns/shop/app/Absent.class", "/ns/absent/app/A.class", "/ns/shop/absent/A.class", "/absent"):
                reply = client.request("GET", path)
                self.assertMisses(reply)
                self.assertEqual(reply.headers["Content-Length"], "0")
            self.assertIsNotNone(first)
            self.assertIs(client.connection.sock, first)

    def test_classd_error_tells_a_wrong_url_from_a_missing_class(self):
        self.assertIsNone(self.server.get("/ns/shop/app/Absent.class").headers["Classd-Error"])
        for base, missing in (("absent/app", "namespace"), ("shop/absent", "loader"),
                              (f"shop@{'0' * 64}/app", "snapshot")):
            for path in (f"/ns/{base}/{CART_PATH}", f"/ns/{base}.jar"):
                with self.subTest(path):
                    reply = self.server.get(path)
                    self.assertMisses(reply)
                    self.assertIn(missing, reply.headers["Classd-Error"] or "")

    def test_every_other_404_is_marked_as_classds_own(self):
        absent = "0" * 64
        for path in ("", "shop", "shop/", "shop/_jars/x", f"shop/_jars/{absent}/a.jar", f"shop/_blobs/{absent}",
                     "shop/_packs/app", "shop@gone/_snapshot", "absent/_snapshot"):
            for reply in (self.server.get("/ns/" + path), self.server.head("/ns/" + path)):
                self.assertEqual((reply.status, "Classd-Error" in reply.headers), (404, True), path)

    def test_other_methods_are_refused_with_the_allowed_ones(self):
        for method in ("POST", "PUT", "DELETE", "INVENTED"):
            with self.subTest(method), self.server.connect() as client:
                reply = client.request(method, self.cart)
                self.assertEqual(reply.status, 405)
                self.assertMentions(reply.headers["Allow"], "GET", "HEAD")

    def test_a_query_is_not_part_of_the_name(self):
        self.assertServes(self.server.get(self.cart + "?fresh=1"), CART)


class Caching(Shop):
    def views(self, namespace="shop"):
        return [f"/ns/{namespace}/app/{CART_PATH}", f"/ns/{namespace}/app.jar"]

    def test_head_gives_the_headers_of_get_and_no_body(self):
        for path in (*self.views(), self.blob):
            with self.subTest(path):
                head, get = self.server.head(path), self.server.get(path)
                self.assertEqual((head.status, head.headers["Content-Length"]), (200, str(len(get.body))))
                for reply in (head, get):
                    del reply.headers["Date"]
                self.assertEqual(dict(head.headers), dict(get.headers))

    def test_a_matching_etag_gives_304(self):
        for path in (*self.views(), self.blob):
            etag = self.server.get(path).headers["ETag"]
            self.assertRegex(etag, r'^"[^"]+"$')
            for condition in (etag, f'"other", {etag}', "W/" + etag, "*"):
                with self.subTest(path=path, condition=condition):
                    reply = self.server.get(path, {"If-None-Match": condition})
                    self.assertEqual((reply.status, reply.body, reply.headers["ETag"]), (304, b"", etag))

    def test_the_etag_of_other_bytes_does_not_match(self):
        etag = self.server.get("/ns/shop/app/both.txt").headers["ETag"]
        self.assertServes(self.server.get("/ns/shop/app;own/both.txt", {"If-None-Match": etag}), "app")
        self.assertServes(self.server.get("/ns/shop/app/ext.txt", {"If-None-Match": '"other"'}), "ext")

    def test_a_date_never_validates(self):
        for date in (self.server.get(self.cart).headers["Last-Modified"], "Fri, 01 Jan 2100 00:00:00 GMT"):
            self.assertServes(self.server.get(self.cart, {"If-Modified-Since": date}), CART)

    def test_only_a_full_snapshot_id_or_a_digest_is_immutable(self):
        for path in (*self.views(f"shop@{self.snapshot}"), self.blob):
            with self.subTest(path):
                self.assertMentions(self.server.get(path).headers["Cache-Control"], "immutable", "max-age=")
        for path in (*self.views(), *self.views(f"shop@{self.snapshot[:12]}"), "/api/v1/namespaces/shop"):
            with self.subTest(path):
                self.assertEqual(self.server.get(path).headers["Cache-Control"], "private, no-cache")

    def test_errors_are_never_stored(self):
        for path in (f"/ns/shop@{self.snapshot}/app/absent", "/ns/shop/app/%zz", "/api/v1/namespaces/absent"):
            with self.subTest(path):
                self.assertEqual(self.server.get(path).headers["Cache-Control"], "no-store")

    def test_a_snapshot_answers_to_its_id_and_to_prefixes_of_twelve_or_more(self):
        for length in (12, 13, 63, 64):
            self.assertServes(self.server.get(f"/ns/shop@{self.snapshot[:length]}/app/{CART_PATH}"), CART)

    def test_an_unknown_snapshot_never_falls_back_to_the_current_one(self):
        near = self.snapshot[:-1] + ("1" if self.snapshot.endswith("0") else "0")
        for name in (self.snapshot[:11], near, self.snapshot + "0", self.server.snapshot("bank"), "stable", ""):
            with self.subTest(name):
                self.assertMisses(self.server.get(f"/ns/shop@{name}/app/{CART_PATH}"))


class MultiRelease(Shop):
    def test_the_java_parameter_picks_the_highest_version_not_above_it(self):
        for version, body in ((8, "base"), (9, "9"), (16, "9"), (17, "17"), (25, "17"), (8, "base")):
            with self.subTest(version):
                self.assertServes(self.server.get(f"/ns/shop/app;java={version}/v.txt"), body)

    def test_without_it_the_user_agent_picks(self):
        for agent, body in (("Java/1.8.0_472", "base"), ("Java/11.0.2", "9"), ("Java/17", "17"), ("Java/25-ea", "17"),
                            ("shop/2 Java/17.0.21.1", "17"), ("curl/17.0", "base"), ("Java/", "base")):
            with self.subTest(agent):
                self.assertServes(self.server.get("/ns/shop/app/v.txt", {"User-Agent": agent}), body)

    def test_the_parameter_beats_the_agent_and_combines_with_own(self):
        for loader in ("app;java=9", "app;own;java=9", "app;java=9;own"):
            self.assertServes(self.server.get(f"/ns/shop/{loader}/v.txt", {"User-Agent": "Java/17"}), "9")

    def test_only_answers_that_depend_on_the_agent_carry_vary(self):
        for headers in ({}, {"User-Agent": "Java/1.8.0"}, {"User-Agent": "Java/17"}):
            self.assertEqual(self.server.get("/ns/shop/app/v.txt", headers).headers["Vary"], "User-Agent")
        for path in ("/ns/shop/app;java=17/v.txt", self.cart):
            self.assertIsNone(self.server.get(path, {"User-Agent": "Java/17"}).headers["Vary"], path)

    def test_each_version_has_its_own_etag(self):
        etags = {self.server.get(f"/ns/shop/app;java={version}/v.txt").headers["ETag"] for version in (8, 9, 17)}
        self.assertEqual(len(etags), 3)

    def test_a_versioned_entry_needs_no_base(self):
        self.assertMisses(self.server.get("/ns/shop/app;java=9/new.txt"))
        self.assertServes(self.server.get("/ns/shop/app;java=11/new.txt"), "new")

    def test_meta_inf_is_never_versioned_but_its_literal_names_resolve(self):
        self.assertServes(self.server.get("/ns/shop/app;java=17/META-INF/about.txt"), "base")
        self.assertServes(self.server.get("/ns/shop/app;java=17/META-INF/versions/9/v.txt"), "9")

    def test_a_wrong_parameter_is_refused_with_a_reason(self):
        for loader in ("app;java=", "app;java=new", "app;java=-1", "app;java=99999999999999999999", "app;onw"):
            with self.subTest(loader):
                reply = self.server.get(f"/ns/shop/{loader}/v.txt")
                self.assertIn(reply.status, (400, 404))
                self.assertTrue(reply.headers["Classd-Error"])


class Escapes(Shop):
    def test_a_name_is_decoded_exactly_once(self):
        for name, sent in ODD_NAMES.items():
            with self.subTest(name):
                self.assertServes(self.server.get("/ns/shop/app/" + sent), name)

    def test_a_jvms_surrogate_pairs_name_the_supplementary_character(self):
        self.assertServes(self.server.get("/ns/shop/app/%ed%a0%bd%ed%b8%80.txt"), "\U0001F600.txt")

    def test_a_malformed_escape_or_a_nul_is_a_bad_request(self):
        for name in ("%zz", "%4", "%", CART_PATH + "%00", CART_PATH + "%00.txt"):
            with self.subTest(name):
                self.assertEqual(self.server.get("/ns/shop/app/" + name).status, 400)

    def test_an_escaped_slash_does_not_split_the_route(self):
        for path in ("/ns/shop%2Fapp/both.txt", "/ns/shop/app%2Fboth.txt", "/ns%2Fshop/app/both.txt"):
            with self.subTest(path):
                self.assertMisses(self.server.get(path))

    def test_an_escaped_slash_inside_a_name_is_a_slash(self):
        self.assertServes(self.server.get("/ns/shop/app/com%2Facme%2fCart.class"), CART)

    def test_no_name_reaches_outside_its_loader(self):
        targets = ("{0}plugin/plugin.txt", "{0}{0}bank/app/bank.txt", "{0}private.txt", "dir/{0}{0}private.txt")
        for parent in ("../", "%2e%2e/", "..%2f", "%2e%2e%2f", "%252e%252e%252f", "..%5c", "%c0%ae%c0%ae/"):
            for target in targets:
                with self.subTest(target.format(parent)):
                    reply = self.server.get("/ns/shop/app/" + target.format(parent))
                    self.assertIn(reply.status, (400, 404))
                    self.assertNotIn(b"private", reply.body)

    def test_names_match_literally_as_in_a_jar(self):
        for name in ("/both.txt", "./both.txt", "implied//file.txt", "implied/../both.txt", "both.txt/", "BOTH.TXT"):
            with self.subTest(name):
                self.assertMisses(self.server.get("/ns/shop/app/" + name))

    def test_a_line_break_in_a_path_does_not_become_a_header(self):
        for path in ("/ns/x%0d%0aExtra:%201/app/a", "/ns/shop/x%0d%0aExtra:%201/a", "/ns/shop@%0d%0aExtra:%201/app/a"):
            with self.subTest(path):
                reply = self.server.get(path)
                self.assertIn(reply.status, (400, 404))
                self.assertIsNone(reply.headers["Extra"])


class Jars(Shop):
    def listed(self, view):
        """The base names in the Class-Path of a jar view."""
        reply = self.server.get("/ns/shop/" + view)
        self.assertEqual(reply.status, 200)
        text = zipfile.ZipFile(io.BytesIO(reply.body)).read(MANIFEST).decode().replace("\r\n", "\n").replace("\n ", "")
        headers = dict(line.split(": ", 1) for line in text.splitlines() if line)
        return [os.path.basename(entry) for entry in headers.get("Class-Path", "").split()]

    def test_the_jar_view_lists_every_source_in_search_order(self):
        self.assertEqual(self.listed("plugin.jar"),
                         ["common.jar", "my%20shop.jar", "versions.jar", "classes", "plugin.jar"])

    def test_own_leaves_the_parents_out(self):
        self.assertEqual(self.listed("plugin;own.jar"), ["plugin.jar"])

    def test_an_empty_loader_gives_an_empty_class_path(self):
        self.assertEqual(self.listed("bootstrap.jar"), [])

    def test_a_forgotten_slash_gives_the_jar_view(self):
        self.assertServes(self.server.get("/ns/shop/app"), self.server.get("/ns/shop/app.jar").body)

    def test_a_source_comes_byte_for_byte(self):
        self.assertServes(self.server.get(self.blob), self.jar)

    def test_a_source_needs_its_own_name_digest_and_namespace(self):
        for path in (f"shop/_jars/{self.digest}/common.jar", f"shop/_jars/{self.digest}/", f"shop/_jars/{self.digest}",
                     f"shop/_jars/{'0' * 64}/my%20shop.jar", f"shop/_jars/{self.digest[:12]}/my%20shop.jar",
                     f"bank/_jars/{self.digest}/my%20shop.jar", "shop/_jars/../private.txt"):
            with self.subTest(path):
                self.assertMisses(self.server.get("/ns/" + path))

    def test_a_range_gives_that_part_of_a_source(self):
        size = len(self.jar)
        for asked, first, last in (("0-0", 0, 0), ("10-99", 10, 99), ("100-", 100, size - 1),
                                   ("-22", size - 22, size - 1), ("5-9999999", 5, size - 1), ("-9999999", 0, size - 1)):
            with self.subTest(asked):
                reply = self.server.get(self.blob, {"Range": "bytes=" + asked})
                self.assertEqual((reply.status, reply.headers["Content-Range"], reply.body),
                                 (206, f"bytes {first}-{last}/{size}", self.jar[first:last + 1]))

    def test_a_range_past_the_end_gives_416(self):
        reply = self.server.get(self.blob, {"Range": f"bytes={len(self.jar)}-"})
        self.assertEqual((reply.status, reply.headers["Content-Range"]), (416, f"bytes */{len(self.jar)}"))

    def test_a_range_that_cannot_be_trusted_gives_the_whole_source(self):
        for headers in ({"Range": "lines=1-2"}, {"Range": "bytes=0-9", "If-Range": '"other"'}):
            with self.subTest(headers):
                self.assertServes(self.server.get(self.blob, headers), self.jar)


class Api(Shop):
    def test_namespaces_are_listed_by_name(self):
        self.assertEqual(self.server.api("namespaces"), {"namespaces": ["bank", "shop"]})

    def test_a_namespace_describes_its_loaders_and_sources(self):
        loaders = self.server.loaders("shop")
        self.assertRegex(self.snapshot, "^[0-9a-f]{64}$")
        self.assertEqual({name: loader["parent"] for name, loader in loaders.items()},
                         {"bootstrap": None, "ext": "bootstrap", "app": "ext", "plugin": "app"})
        self.assertEqual(loaders["app"]["delegation"], "parent-first")
        source = loaders["app"]["sources"][0]
        self.assertEqual([source[key] for key in ("name", "sha256", "size")],
                         ["my shop.jar", self.digest, len(self.jar)])

    def test_a_class_comes_by_its_binary_name(self):
        self.assertServes(self.server.get("/api/v1/namespaces/shop/loaders/plugin/classes/com.acme.Cart"), CART)

    def test_errors_are_problem_documents(self):
        for path, status in (("absent", 404), ("namespaces/absent", 404), (f"namespaces/shop@{'0' * 12}", 404),
                             ("namespaces/shop/loaders/absent/classes/A", 404),
                             ("namespaces/shop/loaders/app/classes/com.acme.Absent", 404),
                             ("namespaces/shop/loaders/app/classes/%ff", 404),
                             ("namespaces/shop/loaders/app/explain", 400), ("namespaces/%zz", 400)):
            with self.subTest(path):
                reply = self.server.get("/api/v1/" + path)
                self.assertEqual((reply.status, reply.headers["Content-Type"]), (status, "application/problem+json"))
                self.assertEqual(reply.json()["status"], status)
                self.assertTrue(reply.json()["detail"])

    def test_the_probes_answer(self):
        for path in ("/healthz", "/readyz"):
            self.assertEqual((self.server.get(path).status, self.server.head(path).status), (200, 200))
