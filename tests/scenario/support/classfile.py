"""Builds loadable classes without a compiler."""

import struct


def class_path(binary_name):
    return binary_name.replace(".", "/") + ".class"


def _utf8(text):
    data = text.encode()
    return struct.pack(">BH", 1, len(data)) + data


def marked_class(binary_name, mark, parent="java.lang.Object"):
    """A Java 8 class whose one member is `public static final String MARK`, which tells its copies apart."""
    constants = [
        _utf8(binary_name.replace(".", "/")), struct.pack(">BH", 7, 1),  # 1, 2: this class
        _utf8(parent.replace(".", "/")), struct.pack(">BH", 7, 3),  # 3, 4: its superclass
        _utf8(mark), struct.pack(">BH", 8, 5),  # 5, 6: the field's value
        _utf8("MARK"), _utf8("Ljava/lang/String;"), _utf8("ConstantValue"),  # 7, 8, 9
    ]
    header = struct.pack(">I3H", 0xCAFEBABE, 0, 52, len(constants) + 1)
    declaration = struct.pack(">5H", 0x21, 2, 4, 0, 1)
    field = struct.pack(">5HIH", 0x19, 7, 8, 1, 9, 2, 6)
    no_methods_or_attributes = bytes(4)
    return header + b"".join(constants) + declaration + field + no_methods_or_attributes


def classes(mark, *binary_names):
    """Jar entries for these classes, all with one mark."""
    return {class_path(name): marked_class(name, mark) for name in binary_names}


class _Pool:
    """A constant pool that grows as it is asked for constants. Each method returns an index, as two bytes."""

    def __init__(self):
        self._constants = []

    def _add(self, constant):
        self._constants.append(constant)
        return struct.pack(">H", len(self._constants))

    def text(self, text):
        return self._add(_utf8(text))

    def type(self, binary_name):
        return self._add(b"\7" + self.text(binary_name.replace(".", "/")))

    def string(self, text):
        return self._add(b"\10" + self.text(text))

    def constructor(self, owner):
        return self._add(b"\12" + self.type(owner) + self._add(b"\14" + self.text("<init>") + self.text("()V")))

    def module(self, name):
        return self._add(b"\23" + self.text(name))

    def attribute(self, name, body):
        return self.text(name) + struct.pack(">I", len(body)) + body

    def finish(self, version, body):
        return struct.pack(">I3H", 0xCAFEBABE, 0, version, len(self._constants) + 1) + b"".join(self._constants) + body


def _counted(items):
    return struct.pack(">H", len(items)) + b"".join(items)


def subclass(binary_name, extends="java.lang.Object", implements=(), **strings):
    """The jar entry of a class with a public constructor, and for each keyword a method that returns that string.

    Unlike a compiler, a JVM accepts a class that leaves abstract methods out, and fails only when one is called.
    """
    pool = _Pool()

    def method(name, descriptor, code):
        body = struct.pack(">2HI", 1, 1, len(code)) + code + bytes(4)
        return b"\0\1" + pool.text(name) + pool.text(descriptor) + _counted([pool.attribute("Code", body)])

    call_super = b"\x2a\xb7" + pool.constructor(extends) + b"\xb1"  # aload_0 invokespecial return
    methods = [method("<init>", "()V", call_super)]
    methods += [method(name, "()Ljava/lang/String;", b"\x13" + pool.string(text) + b"\xb0")  # ldc_w areturn
                for name, text in strings.items()]
    head = b"\0\x21" + pool.type(binary_name) + pool.type(extends) + _counted([pool.type(each) for each in implements])
    return {class_path(binary_name): pool.finish(52, head + _counted([]) + _counted(methods) + _counted([]))}


def module_info(name, requires=(), uses=(), provides=None, main=None):
    """The jar entry that declares a module which exports nothing. provides is {service: its one provider}."""
    pool = _Pool()
    body = pool.module(name) + bytes(4) + _counted([pool.module(each) + bytes(4) for each in ("java.base", *requires)])
    body += _counted([]) * 2 + _counted([pool.type(each) for each in uses])
    body += _counted([pool.type(service) + _counted([pool.type(each)]) for service, each in (provides or {}).items()])
    attributes = [pool.attribute("Module", body)]
    if main:
        attributes.append(pool.attribute("ModuleMainClass", pool.type(main)))
    head = b"\x80\0" + pool.type("module-info") + bytes(8)
    return {"module-info.class": pool.finish(53, head + _counted(attributes))}
