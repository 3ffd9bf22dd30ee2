"""What javap says of a class, in the shape of a class's details."""

import random
import re

SAMPLE_SIZE = 40

_CLASS_FLAGS = {"public", "abstract", "final", "synthetic", "interface", "annotation", "enum"}
_MEMBER_FLAGS = {"public", "protected", "private", "abstract", "static", "final", "transient", "volatile",
                 "synchronized", "native", "synthetic"}


def sample(entry_names):
    """The same few binary names every time."""
    names = sorted({name.removesuffix(".class").replace("/", ".") for name in entry_names
                    if name.endswith(".class") and "-" not in name})
    return random.Random(5).sample(names, SAMPLE_SIZE)


def _flags(line, known):
    return {flag.lower() for flag in re.findall(r"ACC_(\w+)", line)} & known


def _read(text):
    pool, _, body = text.partition("\n{\n")
    members = re.findall(r"^  (\S.*)\n    descriptor: (.*)\n    flags:(.*)", body, re.MULTILINE)
    name = re.search(r"^  this_class: .*// (.*)", pool, re.MULTILINE)[1].replace("/", ".")
    superclass = re.search(r"^  super_class: \S+(?: +// (.*))?", pool, re.MULTILINE)[1]

    def name_in(declaration):
        if declaration.endswith("static {};"):
            return "<clinit>"
        word = re.search(r"([^ (]+)(?:\(.*)?;$", declaration)[1]
        return "<init>" if word == name else word

    constants = re.findall(r"= Class .*// \"?([^\"\n]*)", pool)
    descriptors = re.findall(r"= NameAndType .*// .*:(.*)", pool) + [descriptor for _, descriptor, _ in members]
    descriptors += [constant for constant in constants if constant[0] == "["]
    references = {constant for constant in constants if constant[0] != "["}
    references |= {found for descriptor in descriptors for found in re.findall(r"L([^;]*);", descriptor)}
    return {
        "name": name,
        "version": tuple(int(re.search(rf"{part} version: (\d+)", pool)[1]) for part in ("major", "minor")),
        "modifiers": _flags(re.search(r"^  flags:.*", pool, re.MULTILINE)[0], _CLASS_FLAGS),
        "super": superclass and superclass.replace("/", "."),
        "interfaces": int(re.search(r"interfaces: (\d+)", pool)[1]),
        "members": [(name_in(declaration), descriptor, _flags(flags, _MEMBER_FLAGS))
                    for declaration, descriptor, flags in members],
        "references": {reference.replace("/", ".") for reference in references} - {name},
    }


def describe(jdk, files):
    """One description for each class file or URL. It takes the javap of JDK 11 or later."""
    output = jdk.run("javap", "-J-Dfile.encoding=UTF-8", "-p", "-v", *files).stdout
    return [_read(text) for text in re.split(r"^Classfile ", output, flags=re.MULTILINE)[1:]]


def comparable(details):
    return {
        "name": details["name"],
        "version": (details["version"]["major"], details["version"]["minor"]),
        "modifiers": set(details["modifiers"]),
        "super": details["super"],
        "interfaces": len(details["interfaces"]),
        "members": [(member["name"], member["descriptor"], set(member["modifiers"]))
                    for member in details["fields"] + details["methods"]],
        "references": {reference["name"] for reference in details["references"]},
    }


def assert_agreement(test, jdk, server, loader_path, names):
    """The details of these classes are what javap reads in the bytes that the server gives for them."""
    if jdk.major < 11:
        test.skipTest("it needs the javap of JDK 11 or later")
    routes = [f"{loader_path}/classes/{name}" for name in names]
    files = [test.site.write(f"sample/{number}.class", server.get("/api/v1/" + route).body)
             for number, route in enumerate(routes)]
    for route, expected in zip(routes, describe(jdk, files), strict=True):
        test.assertEqual(comparable(server.api(route + "/details")), expected, route)
