"""What the JVM honours in a manifest: of the main jar alone, and of every jar."""

import base64
import io
import zipfile

from support.archives import archive
from support.classfile import classes

from .case import AGENT, ASK, Case, agent_classes, app, library, signed

OPENING = {"Add_Opens": "java.base/java.lang  java.base/no.such no.such/java.util java.sql/java.sql",
           "Add_Exports": "java.base/sun.nio.ch", "Enable_Native_Access": "ALL-UNNAMED",
           "Launcher_Agent_Class": AGENT, "Can_Retransform_Classes": "true", "Implementation_Version": "7.1"}
STRING_VALUE = "String.class.getDeclaredField('value').setAccessible(true)"
OPENED = {
    STRING_VALUE: "null",
    "granted('isOpen')": {9: "java.lang java.sql"},
    "granted('isExported')": {9: "sun.nio.ch"},
    "module().isNativeAccessEnabled()": {22: "true"},
    f"{AGENT}.STARTS": {8: "", 9: "agentmain()"},
    f"{AGENT}.sawMain": {9: "true"},
    f"{AGENT}.instrumentation.isRetransformClassesSupported()": {9: "true"},
    f"{AGENT}.instrumentation.isRedefineClassesSupported()": {9: "false"},
    "header('Implementation-Version')": "7.1",
    f"{ASK}.class.getPackage().getImplementationVersion()": "7.1",
    "every('who')": "app a",
}
CLOSED = {
    STRING_VALUE: {8: "null", 17: "InaccessibleObjectException"},
    "granted('isOpen')": {17: ""},
    "granted('isExported')": {17: ""},
    "module().isNativeAccessEnabled()": {22: "false"},
}
# A GIF of one pixel.
PICTURE = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=")
SPLASHED = {"text(new java.io.FileInputStream('/proc/self/maps')).contains('libsplashscreen')": "true"}


def beside_a_library(name, entries, headers, **more):
    """No Class-Path brings the library, so java is given a twin of the main jar in which one does."""
    files = {"app.jar": app(entries, **headers), "a.jar": library("a"),
             "twin/app.jar": app(entries, **headers, Class_Path="../a.jar")}
    return Case(name, files, "-jar twin/app.jar", "app.jar a.jar", **more)


def tampered(data):
    """The jar with another a.Own than the one that was signed."""
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        return archive({**{name: source.read(name) for name in source.namelist()}, **classes("forged", "a.Own")})


def versioned(*versions):
    return {f"META-INF/versions/{version}/{name}": data for version in versions
            for name, data in {**classes(str(version), "a.Own"), "who": str(version)}.items()}


CASES = [
    Case("the_main_jars_headers_are_honoured",
         {"app.jar": app(agent_classes(), **OPENING, Class_Path="a.jar"), "a.jar": library("a")}, answers=OPENED),
    beside_a_library("the_main_jars_headers_are_honoured_beside_jars_that_it_does_not_name", agent_classes(), OPENING,
                     answers=OPENED),
    Case("the_names_of_headers_ignore_case",
         {"app.jar": app(Main_Class=None, main_class=ASK, ADD_OPENS="java.base/java.lang"), "a.jar": library("a")},
         publish="app.jar a.jar", since=17, answers={"granted('isOpen')": "java.lang"}),
    Case("nothing_is_opened_unasked_or_by_a_librarys_headers",
         {"app.jar": app(Class_Path="a.jar"), "a.jar": library("a", agent_classes(), **OPENING)},
         answers={**CLOSED, f"{AGENT}.STARTS": ""}),
    Case("the_headers_do_not_count_for_another_main_class",
         {"app.jar": app(agent_classes(), **OPENING, Main_Class="start.Mains$Plain")}, f"-cp app.jar {ASK}",
         flags=f"--main {ASK}", since=17, answers={**CLOSED, f"{AGENT}.STARTS": ""}),
    beside_a_library("a_launcher_agent_that_is_missing_stops_the_start", {}, {"Launcher_Agent_Class": "p.Gone"},
                     since=9, refused="(?i)agent"),
    beside_a_library("native_access_for_a_named_module_stops_the_start", {}, {"Enable_Native_Access": "shop"},
                     since=22, refused="Enable-Native-Access"),
    Case("the_header_for_javafx_needs_javafx", {"app.jar": app(JavaFX_Application_Class=ASK)}, since=9,
         refused="JavaFX runtime"),
    beside_a_library("the_header_for_javafx_needs_javafx_beside_jars_that_the_main_jar_does_not_name", {},
                     {"JavaFX_Application_Class": ASK}, since=9, refused="JavaFX runtime"),
    Case("a_splash_screen_is_loaded", {"app.jar": app({"a/splash.gif": PICTURE}, SplashScreen_Image="a/splash.gif")},
         answers=SPLASHED, needs="the JDK's library for splash screens"),
    beside_a_library("a_splash_screen_is_loaded_beside_jars_that_the_main_jar_does_not_name", {"a/splash.gif": PICTURE},
                     {"SplashScreen_Image": "a/splash.gif"}, answers=SPLASHED,
                     needs="the JDK's library for splash screens"),
    Case("each_jar_has_its_own_versions_seals_and_releases",
         {"app.jar": app(Implementation_Version="7.1"),
          "a.jar": library("a", versioned(9, 21, 99), Sealed="true", Multi_Release="true", Specification_Title="A"),
          "b.jar": library("b", classes("b", "a.Intruder"), Implementation_Version="2")},
         f"-cp app.jar:a.jar:b.jar {ASK}", "app.jar a.jar b.jar",
         answers={"a.Own.MARK": {8: "a", 9: "9", 21: "21"},
                  "every('who')": {8: "app a b", 9: "app 9 b", 21: "app 21 b"},
                  "a.Own.class.getPackage().isSealed()": "true",
                  "a.Intruder.MARK": "SecurityException",
                  "a.Own.class.getPackage().getSpecificationTitle()": "A",
                  "b.Own.class.getPackage().getImplementationVersion()": "2",
                  f"{ASK}.class.getPackage().getImplementationVersion()": "7.1",
                  "header('Implementation-Version')": "7.1"}),
    Case("signatures_are_verified",
         {"app.jar": lambda _: signed(app(Class_Path="a.jar b.jar")),
          "a.jar": lambda _: tampered(signed(library("a"))), "b.jar": library("b", classes("b", "start.Unsigned"))},
         answers={f"Objects.nonNull({ASK}.class.getSigners())": "true", "b.Own.class.getSigners()": "null",
                  "lib.Util.MARK": "a", "a.Own.MARK": "SecurityException", "start.Unsigned.MARK": "SecurityException"}),
]
