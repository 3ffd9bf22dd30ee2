"""Images that have nothing of Debian's layout and none of classd's libraries, with classd dropped in."""

import re
import shutil
from pathlib import Path

from support import jdks
from support.paths import scratch_dir

from . import images, programs
from .tools import run

# The user has no entry in /etc/passwd, for there is none.
DOCKERFILE = """\
FROM scratch
COPY root /
ENV {variables}
USER 4321:4321
COPY --from={server} /opt/classd {place}
ENTRYPOINT ["{place}/bin/classd", "run"]
"""

# Each of these would have classd load the plugin, if it went by them.
MUSL_VARIABLES = {"PATH": "/jre/bin", "LD_LIBRARY_PATH": "/jre/lib", "LD_PRELOAD": "/jre/lib/plugin.so",
                  "LD_AUDIT": "/jre/lib/plugin.so", "OPENSSL_CONF": "/etc/openssl.cnf", "GCONV_PATH": "/jre/lib"}
MUSL_FILES = {
    "etc/ld.so.preload": "/jre/lib/plugin.so\n",
    "etc/nsswitch.conf": "passwd: plugin\nhosts: plugin\n",
    "etc/openssl.cnf": "openssl_conf = init\n[init]\nproviders = providers\n[providers]\nplugin = plugin\n"
                       "[plugin]\nmodule = /jre/lib/plugin.so\nactivate = 1\n",
    "jre/lib/gconv-modules": "module UTF-16// INTERNAL plugin 1\n",
}
PLUGIN_NAMES = ("jre/lib/plugin.so", "jre/lib/libz.so.1", "lib/libcurl.so.4", "lib/libnss_plugin.so.2")


def _put(root, path, source):
    target = root / str(path).lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(source) if isinstance(source, str) else shutil.copy(source, target)


def _build(name, root, variables, place):
    run("chmod", "-R", "a+rX", root)
    dockerfile = root.with_name("Dockerfile")
    dockerfile.write_text(DOCKERFILE.format(variables=" ".join(map("=".join, variables.items())),
                                            server=images.server().name, place=place))
    return images.build(name, dockerfile, context=root.parent)


@images.once
def bare_jre():
    """A JRE and the few libraries that it needs. No shell, and no /etc."""
    root = scratch_dir() / "root"
    jdks.default().run("jlink", "--add-modules", "java.sql,java.naming,java.management", "--output", root / "jre")
    needed = run("ldd", root / "jre/bin/java", *(root / "jre/lib").rglob("*.so")).stdout
    for library in set(re.findall(r"\s(/\S+) \(0x", needed)):
        if not Path(library).is_relative_to(root):
            _put(root, library, Path(library))
    return _build("localhost/bare-jre", root, {"PATH": "/jre/bin"}, "/opt/classd")


@images.once
def musl():
    """Debian's musl, and a stand-in for java: neither Debian nor conda-forge has a JRE for musl."""
    root = scratch_dir() / "root"
    java, plugin = programs.build("java", "musl-gcc"), programs.build("plugin", "musl-gcc", "-shared", "-fPIC")
    linker = re.search(r"interpreter: (\S+)]", run("readelf", "--program-headers", java).stdout)[1]
    files = {linker: Path(linker), "jre/bin/java": java, "jre/release": 'JAVA_VERSION="17"\n', **MUSL_FILES,
             **dict.fromkeys(PLUGIN_NAMES, plugin)}
    for path, source in files.items():
        _put(root, path, source)
    return _build("localhost/musl", root, MUSL_VARIABLES, "/somewhere/else")
