"""Builds loadable classes without a compiler."""

import struct


def class_path(binary_name):
    return binary_name.replace(".", "/") + ".class"


def _utf8(text):
    data = text.encode()
    return struct.pack(">BH", 1, len(data)) + data


def marked_class(binary_name, mark):
    """A Java 8 class whose one member is `public static final String MARK`, which tells its copies apart."""
    constants = [
        _utf8(binary_name.replace(".", "/")), struct.pack(">BH", 7, 1),  # 1, 2: this class
        _utf8("java/lang/Object"), struct.pack(">BH", 7, 3),  # 3, 4: its superclass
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
