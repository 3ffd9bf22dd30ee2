"""A snapshot that an instance refuses is not shown as started."""

from support.clients import ShopScenario, by_both_clients
from support.signing import pair

from .starts import started


@by_both_clients
class Refusals(ShopScenario):
    def test_the_fleet_keeps_the_last_start_until_a_trusted_key_has_signed(self):
        ours, spare, theirs = pair("ours"), pair("spare"), pair("theirs")

        def start():
            return self.errands("--trust", spare.public, "--trust", ours.public, env={"CLASSD_INSTANCE": "web"})

        first = self.release("v1", "--sign", ours.private)
        self.assertRuns(start(), "v1")
        second = self.release("v2", "--sign", theirs.private)
        self.assertFails(start(), "not trusted")
        self.assertEqual(started(self.server), {"web": first})
        self.classd("sign", self.url(), "--sign", ours.private)
        self.assertRuns(start(), "v2")
        self.assertEqual(started(self.server), {"web": second})
