// A namespace's releases: its refs, its fleet and its timeline, kept up to date while the reader looks.

import { readRecord } from "../changes/record.js";
import { obstacleTo } from "../changes/rights.js";
import { fill, h } from "../lib/dom.js";
import { count, number, shortId, time } from "../lib/format.js";
import { href, rewrite } from "../lib/routes.js";
import { repeat } from "../lib/tasks.js";
import { homeButton, messageOf, state } from "../parts/states.js";
import { button, buttonLink, code, heading, notice, panel } from "../parts/widgets.js";
import { askToDelete, askToPurge, askToRollBack } from "./actions.js";
import { fleetByVersion, readFleet } from "./fleet.js";
import { lanesOf } from "./lanes.js";
import { refsPanel } from "./refs.js";
import { timeline } from "./timeline.js";

const POLL_MILLISECONDS = 4000;
const PAGE_SIZE = 25;
const MOST_ENTRIES = 1000;

/** How much of the log the address asks for. @param {URLSearchParams} params */
export function entriesWanted(params) {
  return Math.min(Math.max(Math.trunc(Number(params.get("entries"))) || 0, PAGE_SIZE), MOST_ENTRIES);
}

/** @param {ReleasesPage} page */
function header(page) {
  const { record, session, mayChange } = page;
  const { name, configured, retired, rollback_to: wayBack } = record;
  const lead = obstacleTo(session, name)?.join(". ") ?? (configured
    ? "The configuration decides the current version. Pins and the canary can be changed here."
    : "Stage a version under a pin, try it on a share of the fleet, and then promote it or roll back.");
  return [
    heading("Releases", lead, [
      record.total > 1 && !retired && buttonLink(href(name, "diff"), "Compare any two"),
      mayChange && !configured && !retired &&
        buttonLink(href(name, "publish", { pin: "next" }), "Stage a jar", "primary"),
    ]),
    retired && notice("warn", `${name} is ${retired.action === "delete" ? "deleted" : "retired"}.`,
      `It can come back whole until ${time(retired.until)}. `,
      mayChange && wayBack && button("Bring it back", () => askToRollBack(page, null, wayBack), "small")),
  ];
}

/** @param {ReleasesPage} page */
function settings(page) {
  const { name, configured, retired, pins, retention_days: days, trusted_keys: keys } = page.record;
  const isPinned = Object.keys(pins).length > 0;
  const isDeleted = retired?.action === "delete";
  const [label, ask] = isDeleted ? ["Destroy for good", askToPurge] : [`Delete ${name}`, askToDelete];
  const mayDelete = page.mayChange && !configured;
  return h("section", "panel", h("div", "spread",
    h("div", "muted",
      h("p", "", `A version that nothing names or asks for is kept for ${count(days, "day")}.`),
      keys.length > 0 && h("p", "", "Only versions that one of these keys has signed are released: ",
        code(keys.map(shortId).join(", "))),
      mayDelete && isPinned && h("p", "", "To delete the namespace, first remove its pins.")),
    mayDelete &&
      h("button", { type: "button", class: "danger", disabled: isPinned, onclick: () => ask(page) }, label)));
}

/** @param {RecordPage} opened */
export function releasesView(opened) {
  const { session, signal } = opened;
  const { name } = opened.record;
  const [trouble, view, fleetSlot] = [h("div"), h("div", "stack"), h("div", { class: "stack", "aria-busy": "true" })];
  let entries = entriesWanted(opened.params);
  let [page, drawnFleet] = [pageOf(opened.record), ""];

  /** @param {NamespaceRecord} record @returns {ReleasesPage} */
  function pageOf(record) {
    return { ...opened, record, lanes: lanesOf(record), mayChange: !obstacleTo(session, name) };
  }

  function showOlder() {
    entries = Math.min(entries + 2 * PAGE_SIZE, MOST_ENTRIES);
    rewrite(href(name, "history", { entries }));
    update();
  }

  function draw() {
    const { total, history } = page.record;
    const left = total - history.length;
    drawnFleet = "";
    fill(view, total === 0 ? state("No such namespace", `Nothing has been published to ${name}.`, homeButton()) : [
      header(page),
      h("div", "columns", refsPanel(page), panel("What the fleet last started", fleetSlot)),
      panel("Timeline", timeline(page), left > 0 && (entries < MOST_ENTRIES
        ? button(`Show older (${number(left)} left)`, showOlder, "more")
        : h("p", "muted", `classd history --all lists the other ${number(left)}.`))),
      session.writable && settings(page),
    ]);
  }

  /** @param {Fleet | null} fleet */
  function drawFleet(fleet) {
    if (JSON.stringify(fleet) !== drawnFleet) fill(fleetSlot, fleetByVersion(page, fleet));
    drawnFleet = JSON.stringify(fleet);
  }

  /** A refusal of the fleet is not asked for again: each is a line in the server's log.
   * @param {NamespaceRecord} [known] */
  async function update(known) {
    try {
      const record = known ?? await readRecord(name, entries, signal);
      if (JSON.stringify(record) !== JSON.stringify(page.record) && !document.querySelector("dialog")) {
        page = pageOf(record);
        draw();
      }
      if (record.total > 0 && drawnFleet !== "null") drawFleet(await readFleet(page));
      fill(trouble);
    } catch (error) {
      fill(trouble, notice("bad", "This page may be out of date.", messageOf(error), " Still trying."));
    }
    fleetSlot.removeAttribute("aria-busy");
  }

  draw();
  update(page.record);
  repeat(POLL_MILLISECONDS, signal, () => document.hidden || update());
  return [trouble, view];
}
