"""A namespace in the middle of a release, with some of everything behind it."""

from fleet.starts import start
from support.archives import jar, poms, zstd_frame
from support.classfile import classes
from support.publishing import Publisher, description
from support.signing import pair, signed_by_openssl

RELEASE_VIEWS = {
    "releases": "ns/till/history",
    "stage": "ns/till/publish?pin=next",
}


def jars_of(till, guava, **more):
    return {"till.jar": jar({"version.txt": till}),
            f"guava-{guava}.jar": jar({**classes(guava, "g.Lists"), **poms(f"g:guava:{guava}")}),
            **{f"{name}.jar": jar({f"{name}.txt": text}) for name, text in more.items()}}


def publish(publisher, jars, message=""):
    for data in jars.values():
        publisher.put_blob(data)
    return publisher.call("PUT", f"?message={message.replace(' ', '+')}", description(jars))["snapshot"]


def tell_story(server):
    """`till` had four versions. The second is current and `stable`, the third was rolled back, and the fourth is the
    canary. Returns their ids."""
    till, staged = Publisher(server, "till"), Publisher(server, "till@next")
    first = publish(till, jars_of("1", "31.1"), "The first version")
    till.call("PUT", "/pins/stable")
    start(server, "batch-1", "till", Classd_Java="17.0.12")
    second = publish(staged, jars_of("2", "31.1", receipts="a"), "Print receipts")
    till.call("POST", f"/snapshots/{second}/signatures",
              {"signatures": [signed_by_openssl(pair("release"), "till", second)]})
    till.call("PUT", f"/snapshots/{second}/archives/jdk-17.jsa", zstd_frame(b"classes"))
    till.call("PUT", "/canary", {"pin": "next", "percent": 10})
    till.call("POST", "/promote", {"snapshot": second,
                                   "description": till.call("GET", f"/snapshots/{second}")["description"]})
    till.call("PUT", "/pins/stable")
    third = publish(till, jars_of("3", "31.1"))
    till.call("POST", "/rollback?message=Receipts+are+missing")
    fourth = publish(staged, jars_of("4", "33.0", receipts="a", coupons="b"), "Coupons, and a newer Guava")
    till.call("PUT", "/canary", {"pin": "next", "percent": 25})
    for number in range(11):
        start(server, f"web-{number}", "till", Classd_Java="21.0.4", Classd_Archive=second)
    return first, second, third, fourth
