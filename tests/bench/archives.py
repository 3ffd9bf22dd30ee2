"""Starts by classd run with a trained archive, on JDK 17 and 25, against java -cp on local jars."""
import contextlib
import shutil
import statistics
from dataclasses import replace
from functools import partial

import servers
from application import TIME, Application
from benchmark import BenchError, Comparison, Metric, Samples, Settings, geometric_mean, interleave
from slow_link import FAST, SLOW, SlowLink
from support import jdks, workloads

ROUNDS = 9
WORKLOADS = ("h2", "clojure", "checkstyle", "groovy", "spring-scan")
JDKS = (17, 25)

BASELINE = "java -cp"
LIMIT = "java with its own archive"
WARM = "full cache"
COLD = "empty cache"
COLD_BARE = "empty cache, no archive"
NGINX = "stock loader on nginx"
SLOWLY = "empty cache, slow link"
SLOWLY_BARE = "empty cache, slow link, no archive"

# Each case has its baseline, and the bounds for the geometric mean over the workloads.
REPORT = {
    LIMIT: (BASELINE, TIME),
    WARM: (BASELINE, replace(TIME, at_most=0.55)),
    COLD: (BASELINE, replace(TIME, at_most=0.72, aim=0.60)),
    COLD_BARE: (BASELINE, TIME),
    NGINX: (BASELINE, TIME),
    SLOWLY: (SLOWLY_BARE, replace(TIME, at_most=1.05)),
}


def _measure(app: Application, rounds: int) -> dict[str, Samples]:
    with contextlib.ExitStack() as stack:
        classd = stack.enter_context(app.serve_published("data"))
        app.publish(classd.port, *app.workload.class_path)
        jars = app.copy_for_nginx(classd)
        nginx = stack.enter_context(servers.nginx(app.folder, sendfile=True))
        fast, slow, to_nginx = (stack.enter_context(SlowLink(server.port, *speed))
                                for server, speed in ((classd, FAST), (classd, SLOW), (nginx, FAST)))
        app.timed(app.local())
        for cache in "full", "empty":
            app.train(cache, classd.port)
        argfile = app.folder / "full.args"
        app.execute(app.run("full", fast.port, "--archive", "always", "--argfile", argfile))
        print(f"{app.workload.name} on {app.jdk.major}: {servers.megabytes(classd)}", flush=True)

        def cold(link: SlowLink, *flags: str) -> dict[Metric, float]:
            shutil.rmtree(app.folder / "empty", ignore_errors=True)
            link.reset()
            sample = app.timed(app.run("empty", link.port, *flags))
            took_archive.setdefault((link, flags), []).append(any(app.folder.glob("empty/**/archives/*.crc")))
            return sample

        took_archive: dict[tuple, list[bool]] = {}
        samples = interleave({
            LIMIT: partial(app.timed, [app.jdk.tool("java"), f"@{argfile}"]),
            WARM: partial(app.timed, app.run("full", fast.port)),
            BASELINE: partial(app.timed, app.local()),
            COLD: partial(cold, fast),
            COLD_BARE: partial(cold, fast, "--archive", "never"),
            NGINX: partial(app.timed, app.stock(*(servers.url(to_nginx.port) + path for path in jars))),
            SLOWLY: partial(cold, slow),
            SLOWLY_BARE: partial(cold, slow, "--archive", "never"),
        }, rounds)
    if "/archives/" not in argfile.read_text() or not statistics.median_low(took_archive[fast, ()]):
        raise BenchError(f"{app.workload.name} started without its archive")
    return samples


def _compare(jdk: jdks.Jdk, settings: Settings) -> list[Comparison]:
    samples = {}
    for name in WORKLOADS:
        folder = settings.scratch / f"{name}-{jdk.major}"
        folder.mkdir()
        samples[name] = _measure(Application(workloads.load(name), folder, settings.classd, jdk), settings.rounds)
        shutil.rmtree(folder)
    table = []
    for case, (baseline, metric) in REPORT.items():
        rows = [Comparison(f"{name} on {jdk.major}: {case}", TIME, baseline, ours[case][TIME], ours[baseline][TIME])
                for name, ours in samples.items()]
        table += [*rows, geometric_mean(f"geometric mean on {jdk.major}: {case}", metric, rows)]
    return table


def run(settings: Settings) -> list[Comparison]:
    chosen = [jdk for jdk in jdks.all_jdks() if jdk.major in JDKS]
    if len(chosen) < len(JDKS):
        raise BenchError(f"this needs the JDKs {JDKS}; name them in TEST_JDKS")
    print(f"the fast link has {FAST[0]} ms and {FAST[1]} Mbit/s, the slow one {SLOW[0]} ms and {SLOW[1]} Mbit/s; "
          f"a stock URLClassLoader with one URL per jar on {servers.nginx_version()}")
    return [row for jdk in chosen for row in _compare(jdk, settings)]
