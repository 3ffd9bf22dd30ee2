"""A small site with something in it for every view."""

import functools

from support import jdks
from support.archives import jar, poms
from support.classfile import classes
from support.paths import ROOT, scratch_dir
from support.publishing import ADMIN, Publisher, token_entry

from .console import ConsoleTest

READER = "reader-token-of-the-browser-tests"
EXAMPLES = ROOT / "examples"
NEEDS = {"money": [], "shop": ["money"], "sale": ["money", "shop"]}


@functools.cache
def _compiled(name):
    return jdks.compile_java(sorted((EXAMPLES / name).rglob("*.java")), scratch_dir(), map(_compiled, NEEDS[name]))


def example(name):
    """The classes and services of one folder of examples/."""
    folders = {_compiled(name): "**/*.class", EXAMPLES / name: "META-INF/services/*"}
    return {str(path.relative_to(folder)): path.read_bytes()
            for folder, pattern in folders.items() for path in sorted(folder.glob(pattern))}


def serve_shop(site):
    """`shop` is configured: the example, an old copy of its library, and three more loaders. `billing` is published,
    twice; its second snapshot has lost a library. `vault` takes a token to read."""
    money, shop = example("money"), example("shop")
    site.jar("money-2.1.jar", money)
    site.jar("money-1.4.jar", classes("1.4", "com.acme.money.Money"))
    site.jar("shop.jar", shop, {"Class-Path": "logging.jar money-1.4.jar"})
    site.jar("logging.jar", {**classes("log", "org.log.Logger", "org.log.Level"), "log.properties": "level=info"})
    site.jar("sale.jar", example("sale"))
    site.jar("reports.jar", {**classes("reports", "com.acme.reports.Monthly"), "reports/monthly.html": "<p>"})
    site.jar("admin.jar", classes("admin", "com.acme.admin.Users"))
    loaders = {
        "ext": {"path": ["money-2.1.jar"]},
        "app": {"path": ["shop.jar"], "main": "com.acme.Shop"},
        "sale": {"path": ["sale.jar"], "delegation": "child-first", "parent_first": ["org.log"]},
        "reports": {"path": ["reports.jar"]},
        "admin": {"path": ["admin.jar"], "parent": "ext"},
    }
    config = site.config({"shop": loaders, "vault": {"app": {"path": ["admin.jar"]}}}, data="data",
                         anonymous_read=["shop", "billing"], tokens=[token_entry("fleet", READER, read=["vault"])])
    server = site.serve("--config", config, env={"CLASSD_ADMIN_TOKEN": ADMIN})
    billing = Publisher(server, "billing")
    billing.publish_all({"billing.jar": jar({**shop, "rates.txt": "1", **poms("com.acme:rates:1")}),
                         "money.jar": jar(money)})
    billing.call("PUT", "/pins/stable")
    billing.publish_all({"billing.jar": jar({**shop, "rates.txt": "2", **poms("com.acme:rates:2")}),
                         "money-1.4.jar": jar(classes("1.4", "com.acme.money.Money", "com.acme.money.Rate"))})
    return server


# Every view, by the name of its screenshot.
VIEWS = {
    "namespaces": "",
    "hierarchy": "ns/shop",
    "loader": "ns/shop/loader?name=app",
    "libraries": "ns/billing/loader?name=app",
    "find": "find?q=com.acme:rates",
    "browse": "ns/shop/classes?path=com/acme/",
    "search": "ns/shop/classes?q=acme.m",
    "resolve": "ns/shop/resolve?loader=reports&name=com.acme.money.Money",
    "child-first": "ns/shop/resolve?loader=sale&name=com.acme.Cart",
    "miss": "ns/shop/resolve?loader=app&name=com.acme.sale.Coupon",
    "paste": "ns/billing/diagnose",
    "diagnosis": "ns/billing/diagnose?q=java.lang.NoSuchMethodError:+com.acme.money.Money.format(J)V",
    "findings": "ns/billing/findings",
    "history": "ns/billing/history",
    "diff": "ns/billing/diff",
    "activity": "ns/shop/activity",
    "publish": "ns/billing/publish",
    "signin": "signin",
}


class ShopTest(ConsoleTest):
    """For tests that only read, and so can share one server."""

    @classmethod
    def setUpClass(cls):
        cls.server = serve_shop(cls.shared_site())

    def view(self, name):
        return self.console(self.server, VIEWS[name])
