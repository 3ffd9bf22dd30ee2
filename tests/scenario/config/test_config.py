"""Settings: where they come from, and what a wrong one says."""

import codecs
import json
import os
import socket

from support.case import Scenario

GOOD = {"namespaces": {"shop": {"loaders": {"app": {"path": ["caf\u00e9.jar"]}}}}}


class WrongConfiguration(Scenario):
    def assertRefused(self, text, *words, **options):
        """The start fails with one message, which names the file and holds the words."""
        self.site.write("wrong.json", text if isinstance(text, (str, bytes)) else json.dumps(text))
        message = self.refusal("--config", "wrong.json", **options)
        self.assertMentions(message, "wrong.json", *words)
        self.assertEqual(len(message.splitlines()), 1, message)

    def assertLoadersRefused(self, loaders, *words):
        self.assertRefused({"namespaces": {"shop": {"loaders": loaders}}}, *words)

    def test_a_missing_file_is_named(self):
        self.assertMentions(self.refusal("--config", "absent.json"), "absent.json")

    def test_a_syntax_error_gives_its_line_and_column(self):
        self.assertRefused('{\n  "namespaces": {\n    ]\n}\n', "3:5")

    def test_an_empty_or_binary_file_is_refused(self):
        for content in (b"", b"[]", b"PK\3\4\0\0\xff", codecs.BOM_UTF16_LE + b"{", codecs.BOM_UTF16_LE + b"\0\xd8"):
            with self.subTest(content):
                self.assertRefused(content)

    def test_a_repeated_key_is_refused(self):
        self.assertRefused('{"namespaces": {\n"shop": {},\n"shop": {}}}', "3:", "shop")

    def test_an_unknown_key_comes_with_the_nearest_known_one(self):
        self.assertRefused({"lisen": "127.0.0.1:0", **GOOD}, "lisen", "listen")
        self.assertRefused({"namespaces": {"shop": {"laoders": {}}}}, "namespaces.shop", "laoders", "loaders")
        self.assertLoadersRefused({"app": {"parent-first": []}}, "namespaces.shop.loaders.app", "parent-first",
                                  "parent_first")

    def test_a_value_of_the_wrong_kind_gives_its_place(self):
        self.site.jar("caf\u00e9.jar", {})
        self.assertRefused({"listen": ["127.0.0.1:0"], **GOOD}, "listen", listen=None)
        self.assertRefused({"cache_size": "plenty", **GOOD}, "cache_size")
        self.assertRefused({"namespaces": ["shop"]}, "namespaces")
        for key, value in (("path", 7), ("path", [7]), ("parent", []), ("parent_first", {}), ("merge", [None])):
            with self.subTest(key=key, value=value):
                self.assertLoadersRefused({"plugin": {key: value}}, "namespaces.shop.loaders.plugin", key)

    def test_an_unknown_delegation_lists_the_known_ones(self):
        self.assertLoadersRefused({"app": {"delegation": "parent-last"}}, "namespaces.shop.loaders.app",
                                  "parent-first", "child-first")

    def test_a_missing_parent_is_named(self):
        self.assertLoadersRefused({"plugin": {"parent": "comon"}, "common": {}}, "namespaces.shop.loaders.plugin",
                                  "comon")

    def test_a_cycle_names_its_loaders(self):
        self.assertLoadersRefused({"hen": {"parent": "egg"}, "egg": {"parent": "hen"}}, "namespaces.shop", "hen", "egg")
        self.assertLoadersRefused({"own": {"parent": "own"}}, "namespaces.shop.loaders.own")

    def test_the_three_standard_loaders_keep_their_parents(self):
        self.assertLoadersRefused({"ext": {"parent": "app"}}, "namespaces.shop.loaders.ext", "bootstrap")

    def test_a_missing_or_broken_jar_gives_its_loader(self):
        self.site.write("broken.jar", "not a jar")
        for name in ("absent.jar", "broken.jar"):
            self.assertLoadersRefused({"app": {"path": [name]}}, "namespaces.shop.loaders.app", name)

    def test_names_that_would_not_fit_a_url_are_refused(self):
        for name in ("my shop", "a.jar", "_jars", "../up", "n" * 64):
            with self.subTest(name):
                self.assertRefused({"namespaces": {name: {"loaders": {}}}}, name)
                self.assertLoadersRefused({name: {}}, "namespaces.shop", name)


class WindowsFiles(Scenario):
    def test_byte_order_marks_crlf_and_utf16_are_read(self):
        self.site.jar("caf\u00e9.jar", {})
        text = json.dumps(GOOD, indent=2, ensure_ascii=False).replace("\n", "\r\n")
        for mark, encoding in ((b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"),
                               (codecs.BOM_UTF16_BE, "utf-16-be")):
            with self.subTest(mark=mark):
                server = self.site.serve("--config", self.site.write("classd.json", mark + text.encode(encoding)))
                self.assertEqual(server.source_names("app", "shop"), ["caf\u00e9.jar"])

    def test_utf16_is_decoded_beyond_latin_and_refused_when_broken(self):
        name = "\u07ff\u0800\u20ac\U0001f600.jar"
        self.site.jar(name, {})
        text = json.dumps(GOOD, ensure_ascii=False).replace("caf\u00e9.jar", name)
        server = self.site.serve("--config", self.site.write("classd.json", text.encode("utf-16")))
        self.assertEqual(server.source_names("app", "shop"), [name])
        for end in (b" ", b"\0\0", b"\x3d\xd8", b"\x00\xde \0"):
            path = self.site.write("classd.json", codecs.BOM_UTF16_LE + text.encode("utf-16-le") + end)
            self.assertMentions(self.refusal("--config", path), "is not UTF-8 text")


class Precedence(Scenario):
    def setUp(self):
        super().setUp()
        self.site.jar("shop.jar", {})

    def config(self, name="classd.json", namespace="shop", **settings):
        return self.site.config({namespace: {"app": {"path": [str(self.site.folder / "shop.jar")]}}}, name, **settings)

    def test_a_flag_beats_a_variable_which_beats_the_file(self):
        config = self.config("etc/classd.json", data="by-file")
        variable = {"CLASSD_DATA": "by-variable"}
        for args, env, made in ((["--data", "by-flag"], variable, {"by-flag"}),
                                ([], variable, {"by-flag", "by-variable"}),
                                ([], {}, {"by-flag", "by-variable", "etc/by-file"})):
            self.site.serve("--config", config, *args, env=env).stop()
            self.assertEqual({os.path.relpath(path, self.site.folder) for path in self.site.folder.rglob("by-*")}, made)

    def test_the_address_follows_the_same_order(self):
        with socket.create_server(("127.0.0.1", 0)) as holder:
            taken, free = f"127.0.0.1:{holder.getsockname()[1]}", "127.0.0.1:0"
            self.site.serve("--config", self.config(listen=free), listen=None)
            self.site.serve("--config", self.config(listen=taken), listen=None, env={"CLASSD_LISTEN": free})
            self.site.serve("--config", self.config(listen=taken), listen=free, env={"CLASSD_LISTEN": taken})
            self.assertIn(taken, self.refusal("--config", self.config(listen=free), listen=None,
                                              env={"CLASSD_LISTEN": taken}))

    def test_a_variable_may_name_the_configuration(self):
        env = {"CLASSD_CONFIG": self.config("variable.json", "by-variable")}
        self.assertEqual(self.site.serve(env=env).api("namespaces")["namespaces"], ["by-variable"])
        server = self.site.serve("--config", self.config("flag.json", "by-flag"), env=env)
        self.assertEqual(server.api("namespaces")["namespaces"], ["by-flag"])

    def test_unknown_variables_are_ignored(self):
        server = self.site.serve("shop.jar", env={"CLASSD_PORT": "tcp://127.0.0.1:1", "CLASSD_SERVICE_HOST": "x"})
        self.assertEqual((server.get("/readyz").status, server.warnings), (200, []))

    def test_a_wrong_variable_is_named(self):
        for name in ("CLASSD_THREADS", "CLASSD_CACHE_SIZE", "CLASSD_LISTEN"):
            with self.subTest(name):
                self.assertIn(name, self.refusal("shop.jar", listen=None if name == "CLASSD_LISTEN" else "127.0.0.1:0",
                                                 env={name: "plenty"}))


class CommandLine(Scenario):
    def setUp(self):
        super().setUp()
        self.site.jar("shop.jar", {})

    def test_a_port_in_use_is_named_with_the_cure(self):
        address = f"127.0.0.1:{self.site.serve('shop.jar').port}"
        self.assertMentions(self.refusal("shop.jar", listen=address), address, "in use", "--listen")

    def test_an_address_off_loopback_needs_public(self):
        # The address is reserved for documentation, so even a server that ignored the rule could not bind it.
        self.assertIn("--public", self.refusal("shop.jar", listen="203.0.113.77:0"))

    def test_a_missing_source_is_named(self):
        self.assertIn("absent.jar", self.refusal("shop.jar", "absent.jar"))

    def test_an_unusable_data_folder_is_named(self):
        self.site.write("occupied", "a file")
        self.assertIn("occupied", self.refusal("--data", "occupied/data", "shop.jar"))

    def test_wrong_flags_exit_2_and_are_named(self):
        for args in (["--lisen", "x"], ["--threads", "0"], ["--threads", "two"], ["--cache-size", "4Q"], ["--data"],
                     ["--listen", "127.0.0.1:70000"]):
            with self.subTest(args):
                self.assertIn(args[0], self.refusal("shop.jar", *args, status=2))

    def test_serving_nothing_is_wrong_use(self):
        self.assertIn("--config", self.refusal(status=2))

    def test_a_missing_or_unknown_command_exits_2(self):
        for args in ([], ["sevre"]):
            done = self.site.run(*args)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn("serve", done.stderr)

    def test_help_goes_to_stdout(self):
        for args, word in (([], "explain"), (["serve"], "--listen"), (["explain"], "--json")):
            done = self.site.run(*args, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertIn(word, done.stdout)
