"""Builds a module's descriptor without a compiler, which would refuse the faulty ones."""

import struct

CLASS, MODULE, PACKAGE = 7, 19, 20
REQUIRES_FLAGS = {"transitive": 0x20, "static": 0x40}


class _Constants:
    def __init__(self):
        self.items = []

    def _add(self, data):
        if data not in self.items:
            self.items.append(data)
        return struct.pack(">H", self.items.index(data) + 1)

    def text(self, text):
        return self._add(struct.pack(">BH", 1, len(text.encode())) + text.encode())

    def name(self, tag, name):
        return self._add(bytes([tag]) + self.text(name if tag == MODULE else name.replace(".", "/")))

    def names(self, tag, names):
        return _counted([self.name(tag, name) for name in names])


def _counted(items):
    return struct.pack(">H", len(items)) + b"".join(items)


def module_info(name, requires=(), exports=(), opens=(), uses=(), provides=None, main=None, is_open=False):
    """The jar entry. A requirement is like "transitive lib", and an export like "lib.api to shop"."""
    pool, none = _Constants(), bytes(2)

    def requirement(text):
        *modifiers, module = text.split()
        return pool.name(MODULE, module) + struct.pack(">H", sum(REQUIRES_FLAGS[word] for word in modifiers)) + none

    def export(text):
        package, *targets = text.replace(" to ", " ").split()
        return pool.name(PACKAGE, package) + none + pool.names(MODULE, targets)

    attributes = {"Module": b"".join([
        pool.name(MODULE, name), struct.pack(">H", 0x20 if is_open else 0), none,
        _counted([requirement(text) for text in ("java.base", *requires)]),
        _counted([export(text) for text in exports]), _counted([export(text) for text in opens]),
        pool.names(CLASS, uses),
        _counted([pool.name(CLASS, service) + pool.names(CLASS, [provider])
                  for service, provider in (provides or {}).items()])])}
    if main:
        attributes["ModuleMainClass"] = pool.name(CLASS, main)
    body = b"\x80\0" + pool.name(CLASS, "module-info") + bytes(8) + _counted(
        [pool.text(key) + struct.pack(">I", len(data)) + data for key, data in attributes.items()])
    header = struct.pack(">I3H", 0xCAFEBABE, 0, 53, len(pool.items) + 1)
    return {"module-info.class": header + b"".join(pool.items) + body}
