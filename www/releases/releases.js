// A namespace's releases: its refs, its fleet and its timeline, kept up to date while the reader looks.

import { hasChanged } from "../changes/commit.js";
import { isBehind, MOST_ENTRIES, readRecord, snapshotAt } from "../changes/record.js";
import { obstacleTo } from "../changes/rights.js";
import { get, hasStatus, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, shortId, time } from "../lib/format.js";
import { href, refresh, rewrite } from "../lib/routes.js";
import { repeat } from "../lib/tasks.js";
import { aside, homeButton, messageOf, state } from "../parts/states.js";
import { button, buttonLink, code, heading, notice, panel } from "../parts/widgets.js";
import { askToDelete, askToPurge, askToRollBack } from "./actions.js";
import { fleetByVersion, readFleet } from "./fleet.js";
import { lanesOf } from "./lanes.js";
import { refsPanel } from "./refs.js";
import { timeline } from "./timeline.js";

const POLL_MILLISECONDS = 4000;
const PAGE_SIZE = 25;

/** How much of the log the address asks for. @param {URLSearchParams} params */
export function entriesWanted(params) {
  return Math.min(Math.max(Math.trunc(Number(params.get("entries"))) || 0, PAGE_SIZE), MOST_ENTRIES);
}

/** A pin that is safe to build on: it has no canary, and holds nothing that has been rolled back or overtaken.
 * @param {NamespaceRecord} record */
function pinToStage(record) {
  for (let attempt = 1; ; attempt++) {
    const pin = attempt === 1 ? "next" : `next-${attempt}`;
    if (!isBehind(record, pin) && record.canary?.pin !== pin) return pin;
  }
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
        buttonLink(href(name, "publish", { pin: pinToStage(record) }), "Stage a jar", "primary"),
    ]),
    retired && notice("warn", `${name} is ${retired.action === "delete" ? "deleted" : "retired"}.`,
      `It can come back whole until ${time(retired.until)}. `,
      mayChange && wayBack && button("Bring it back", () => askToRollBack(page, null, wayBack), "small")),
  ];
}

/** @param {ReleasesPage} page */
function settings(page) {
  const { configured, retired, pins, retention_days: days, trusted_keys: keys } = page.record;
  const isPinned = Object.keys(pins).length > 0;
  const isDeleted = retired?.action === "delete";
  const [label, ask] = isDeleted ? ["Destroy for good", askToPurge] : ["Delete the namespace", askToDelete];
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

/** @param {ReleasesPage} page @param {(changes: Query) => void} adjust Changes what the address asks for. */
function timelinePanel(page, adjust) {
  const { record, params, signal } = page;
  const [entries, isNarrowed] = [entriesWanted(params), params.has("current")];
  /** @param {NamespaceRecord} log @param {Ref[]} lanes */
  function content(log, lanes) {
    const left = log.total - log.history.length;
    return [timeline(page, log, lanes), left > 0 && (entries < MOST_ENTRIES
      ? button(`Show older (${number(left)} left)`, () => adjust({ entries: entries + 2 * PAGE_SIZE }), "more")
      : h("p", "muted", `classd history --all lists the other ${number(left)}.`))];
  }
  const toggle = h("input", { type: "checkbox", name: "current", checked: isNarrowed,
    onchange: () => adjust({ current: isNarrowed ? null : "only" }) });
  return h("section", "panel",
    h("div", "spread", h("h2", "", "Timeline"), h("label", "choice muted", toggle, "Only the current version")),
    isNarrowed
      ? aside(get(`${pathOf(record.name)}/history`, signal, { limit: entries }).then((log) => content(log, [null])))
      : content(record, page.lanes));
}

/** Diagnose leads here with the version to go back to. @param {ReleasesPage} page */
function offerRollback(page) {
  const { record, params, pin, mayChange } = page;
  const id = params.get("rollback");
  if (!id || !/^[0-9a-f]{64}$/.test(id) || !mayChange) return;
  params.delete("rollback");
  rewrite(href(record.name, "history", Object.fromEntries(params)));
  if (id !== snapshotAt(record, pin)) askToRollBack(page, pin, id);
}

/** @param {RecordPage} opened */
export function releasesView(opened) {
  const { params, session, signal } = opened;
  const { name } = opened.record;
  const [trouble, view, fleetSlot] = [h("div"), h("div", "stack"), h("div", { class: "stack", "aria-busy": "true" })];
  const news = button(`${name} has changed: show it`, () => update({ isAsked: true }), "primary fresh");
  let [page, drawnFleet] = [pageOf(opened.record), ""];

  /** @param {NamespaceRecord} record @returns {ReleasesPage} */
  function pageOf(record) {
    return { ...opened, record, lanes: lanesOf(record), mayChange: !obstacleTo(session, name) };
  }

  /** @param {Query} changes */
  function adjust(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) params.set(key, String(value));
      else params.delete(key);
    }
    rewrite(href(name, "history", Object.fromEntries(params)));
    update({ isAsked: true });
  }

  function draw() {
    [drawnFleet, news.hidden] = ["", true];
    fill(view, page.record.total === 0
      ? state("No such namespace", `Nothing has been published to ${name}.`, homeButton())
      : [header(page), h("div", "columns", refsPanel(page), panel("What the fleet last started", fleetSlot)),
        timelinePanel(page, adjust), session.writable && settings(page)]);
  }

  /** A refusal is not asked for again, since each is a line in the server's log. */
  async function updateFleet() {
    if (page.record.total === 0 || drawnFleet === "null") return;
    const fleet = await readFleet(page, name);
    if (JSON.stringify(fleet) === drawnFleet || fleetSlot.querySelector(":focus-visible")) return;
    drawnFleet = JSON.stringify(fleet);
    fill(fleetSlot, fleetByVersion(page, fleet));
  }

  /** Rows never move under a reader who is among them. @param {boolean} isAsked */
  async function updateRecord(isAsked) {
    if (!isAsked && !hasChanged(page.record, await readRecord(name, 1, signal))) return;
    const record = await readRecord(name, entriesWanted(params), signal);
    if (!isAsked && (scrollY > 0 || view.querySelector(":focus-visible") || document.querySelector("dialog"))) {
      news.hidden = false;
      return;
    }
    // The same object keeps the snapshots that were read for it, so the rows that were there keep their heights.
    page = pageOf(record.revision === page.record.revision ? Object.assign(page.record, record) : record);
    draw();
  }

  async function update({ isAsked = false, isFirst = false } = {}) {
    try {
      if (!isFirst) await updateRecord(isAsked);
      await updateFleet();
      fill(trouble);
    } catch (error) {
      if (hasStatus(error, 401) && !isFirst) refresh();
      fill(trouble, notice("bad", "This page may be out of date.", messageOf(error), " Still trying."));
    }
    fleetSlot.removeAttribute("aria-busy");
  }

  draw();
  update({ isFirst: true });
  repeat(POLL_MILLISECONDS, signal, () => document.hidden || update());
  // The view takes the focus once it is in place, so the dialog comes after that.
  requestAnimationFrame(() => signal.aborted || offerRollback(page));
  return [trouble, view, news];
}
