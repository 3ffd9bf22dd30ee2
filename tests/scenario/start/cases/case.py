"""What a case consists of, and the jars that cases are built from."""

import functools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from support import jdks
from support.archives import jar
from support.classfile import classes
from support.paths import ROOT, scratch_dir

ASK = "start.Ask"
AGENT = "start.spy.Agent"


@dataclass
class Case:
    """An application, the java command that is right for it, and what that prints.

    Commands are split as a shell splits them. In them and in the answers, {id} is the snapshot's. Where JDKs differ,
    an answer is {first version: answer, ...}, and None leaves the question out.
    """

    name: str
    files: dict  # path: bytes, or a function from the folder to them. The clients run when these are gone.
    java: str = "-jar app.jar"
    publish: str = "app.jar"
    answers: dict = field(default_factory=dict)  # question for Ask: its answer
    args: tuple = ()  # for another program than Ask
    prints: tuple = ()  # that program's lines
    stdin: bytes = b""
    status: int = 0
    complains: str = ""  # a regular expression for stderr, which must also be the same as java's
    refused: str = ""  # a regular expression for the reason why nothing starts, which a client may word in its own way
    since: int = 8
    until: int = 1000
    options: str = ""  # the user's options for the JVM
    flags: str = ""  # for the client
    loader: str = ""
    inputs: dict = field(default_factory=dict)  # files in the working directory
    decoys: dict = field(default_factory=dict)  # files that appear only for the clients, which must not use them
    every_origin: bool = False  # whether the launcher also starts it from a host's name, and over https
    argfile: bool = True
    no_archive: str = ""  # a regular expression for the reason why classd train may refuse
    needs: str = ""  # what a machine must have for java itself to give the answers

    @property
    def differs_by_jdk(self):
        return any(isinstance(answer, dict) for answer in self.answers.values())

    def questions(self, jdk):
        """{question: answer} for this JDK."""
        def on_this_jdk(answer):
            if not isinstance(answer, dict):
                return answer
            return answer.get(max((version for version in answer if version <= jdk.major), default=None))
        return {question: on_this_jdk(answer) for question, answer in self.answers.items()
                if on_this_jdk(answer) is not None}


@functools.cache
def _compiled():
    top = jdks.compile_java(sorted((ROOT / "tests/scenario/java/start").rglob("*.java")), scratch_dir(), strict=True)
    return {str(path.relative_to(top)): path.read_bytes() for path in sorted(top.rglob("*.class"))}


def programs(prefix=""):
    """The entries of Ask, Mains and Providers."""
    return {prefix + name: data for name, data in _compiled().items() if "/spy/" not in name}


def agent_classes():
    return {name: data for name, data in _compiled().items() if "/spy/" in name}


def _headers(keywords):
    return {key.replace("_", "-"): value for key, value in keywords.items() if value is not None}


def app(entries=None, **headers):
    """A jar that starts Ask. Class_Path stands for the header Class-Path, and Main_Class=None leaves that out."""
    return jar({**programs(), "who": "app", **(entries or {})}, _headers({"Main_Class": ASK, **headers}))


def library(mark, entries=None, **headers):
    """A jar with the class MARK.Own and the shared names `who` and lib.Util, which all tell the mark."""
    return jar({**classes(mark, f"{mark}.Own", "lib.Util"), "who": mark, **(entries or {})}, _headers(headers))


def agent(entries=None, **headers):
    return jar({**agent_classes(), **(entries or {})}, _headers({"Premain_Class": AGENT, **headers}))


@functools.cache
def _key_store():
    options = ["-keystore", scratch_dir() / "keys.p12", "-storepass", "scenario"]
    jdks.default().run("keytool", "-genkeypair", *options, "-alias", "shop", "-keyalg", "EC", "-dname", "CN=shop")
    return options


@functools.cache
def signed(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signed.jar")
        path.write_bytes(data)
        jdks.default().run("jarsigner", *_key_store(), path, "shop")
        return path.read_bytes()
