// What a change that failed has to say.

import { findingRow } from "../findings/finding.js";
import { ApiError, GONE, hasStatus } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { messageOf } from "../parts/states.js";
import { link, longList, notice } from "../parts/widgets.js";
import { StaleError, UnansweredError } from "./commit.js";
import { byline, deed } from "./entry.js";

/** @param {string} name The namespace's. @param {unknown} error */
export function refusal(name, error) {
  if (error instanceof StaleError) {
    return notice("bad", error.message, "This attempt changed nothing. Look at what happened, and decide again.",
      h("ul", "news", error.news.map((entry) => h("li", "", deed(error.record, entry), byline(entry)))));
  }
  if (error instanceof UnansweredError) {
    return notice("warn", "The change was sent, but no answer came.", "It may have been made: ",
      link(href(name, "history"), "the timeline"), " will show. Trying again is safe, as it cannot happen twice.");
  }
  // A replica that loses its bucket may not know either, and says so itself.
  const isCertain = !(error instanceof ApiError) || error.status < 500 || hasStatus(error, GONE);
  const findings = error instanceof ApiError ? error.findings : [];
  return [
    notice("bad", isCertain ? "Nothing was changed." : "The server could not finish the change.", messageOf(error)),
    findings.length > 0 && longList(findings, (finding) => findingRow(finding), 25),
  ];
}
