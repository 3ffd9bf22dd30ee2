"""A few seconds of the soak in tests/bench, for its answers alone; and that it notices what it is there to find."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from support.case import Scenario
from support.proxy import Proxy, flip, status, truncate
from support.server import TIMEOUT, wait_until

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
import soak  # noqa: E402
from benchmark import BenchError  # noqa: E402
from churn import Churn  # noqa: E402

SECONDS = 3


class Soak(Scenario):
    def test_reads_stay_right_through_publishes_reloads_and_collection(self):
        work = Churn(self.site)
        with work.running() as fault:
            fault.wait(SECONDS)
            wait_until(lambda: fault.is_set() or not soak.undone(work.counts), "every kind of work")
        self.assertEqual(soak.undone(work.counts), [])

    def assertNotices(self, words, spoil, within):
        """The soak fails when a proxy spoils the answers to paths that hold `within`."""
        work = Churn(self.site)
        proxy = self.enterContext(Proxy(work.server.port, lambda exchange: spoil if within in exchange.path else None))
        work.reading_port = urlsplit(proxy.url).port
        with self.assertRaisesRegex(BenchError, words), work.running() as fault:
            fault.wait(TIMEOUT)

    def test_it_notices_one_wrong_bit_in_an_entry(self):
        self.assertNotices("wrong bytes", flip(0.5), "/app/lib-")

    def test_it_notices_one_wrong_bit_in_a_jar_that_changes(self):
        self.assertNotices("wrong bytes", flip(0.5), "/published/app/code/")

    def test_it_notices_an_error_status(self):
        self.assertNotices("failed request", status(500), "/absent/")

    def test_it_notices_an_answer_that_is_cut_short(self):
        self.assertNotices("failed request", truncate(0.5), "/_jars/")

    def test_its_rule_for_growth_catches_a_leak_and_passes_a_warm_up_and_a_spike(self):
        self.assertTrue(soak.growth(soak.MEMORY, [30 + step / 20 for step in range(100)]).missed)
        self.assertFalse(soak.growth(soak.MEMORY, [*range(5, 30), *[30] * 74, 90]).missed)
