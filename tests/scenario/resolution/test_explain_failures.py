"""What explain reads in the stack traces of real JVMs."""

import json

from support import failures, jdks
from support.case import Scenario

# Error, class, member, parameters and caller.
EXPECTED = {
    "gone": ("NoClassDefFoundError", "lib.Gone", None, None, "app.Main"),
    "reflection": ("ClassNotFoundException", "lib.Driver", None, None, "app.Main"),
    "method": ("NoSuchMethodError", "lib.Money", "cents", "(int, java.lang.String)", "app.Till"),
    "overload": ("NoSuchMethodError", "lib.Money", "cents", "(int)", "app.Main"),
    "field": ("NoSuchFieldError", "lib.Money", "rate", None, "app.Main"),
    "abstract": ("AbstractMethodError", "app.Worker", "rest", "()", "lib.Jobs"),
    "static": ("IncompatibleClassChangeError", "lib.Money", "round", "()", "app.Main"),
    "new": ("UnsupportedClassVersionError", "lib.Modern", None, None, "app.Main"),
}


class Failures(Scenario):
    def test_each_trace_gives_its_failure_in_every_form_that_a_log_has(self):
        app, _, bad = failures.entries()
        url = self.site.serve(self.site.jar("app.jar", app), self.site.jar("lib.jar", bad)).url + "/ns/default"
        for jdk in jdks.all_jdks():
            traces = failures.stack_traces(jdk)
            self.assertEqual(list(traces), list(EXPECTED))
            for way, trace in traces.items():
                error, name, member, parameters, caller = EXPECTED[way]
                if way == "field" and "does not have" not in trace:
                    name = None  # Older JVMs name only the field.
                expected = {"error": error, "class": name, "member": member, "parameters": parameters,
                            "caller": caller, "java": jdk.major if way == "new" else None}
                for form, written in failures.FORMS.items():
                    with self.subTest(trace, jdk=jdk.major, form=form):
                        report = json.loads(self.site.run("explain", "--json", written(trace), url).stdout)
                        self.assertEqual((report["name"], report["failure"]), (name or caller, expected))

    def test_a_name_or_another_kind_of_error_is_no_failure(self):
        server = self.site.serve(self.site.jar("app.jar", failures.entries()[0]))
        for text, name in (("java.lang.NoSuchMethodError", "java.lang.NoSuchMethodError"),
                           ("java.lang.NullPointerException\n\tat app.Cart.total(Cart.java:1)", "app.Cart")):
            report = server.explain(q=text)
            self.assertEqual((report["name"], report.get("failure")), (name, None))
