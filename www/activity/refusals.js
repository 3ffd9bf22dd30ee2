// Why requests were refused. A stock JVM takes each refusal for a missing class, and says no more.

import { h } from "../lib/dom.js";
import { count, time } from "../lib/format.js";
import { panel, row, tag } from "../parts/widgets.js";

/** @param {Refusal} refusal */
function refusalRow({ status, cause, token, count: times, last }) {
  return row(
    [tag(String(status), "bad"), h("span", "", cause, token && h("span", "origin", `With the token ${token}`))],
    h("strong", "", count(times, "time")), `last ${time(last)}`);
}

/** @param {Activity} activity */
export function refusalsPanel({ now, refusals }) {
  const unlisted = now.refused - refusals.reduce((sum, refusal) => sum + refusal.count, 0);
  return refusals.length > 0 && panel("Refused requests",
    h("ul", "rows refusals", refusals.map(refusalRow)),
    unlisted > 0 && h("p", "muted", `And ${count(unlisted, "request")} for rarer causes.`));
}
