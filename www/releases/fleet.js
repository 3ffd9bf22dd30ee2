// Which version each instance last started.

import { snapshotLink } from "../changes/entry.js";
import { get, hasStatus, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, listed, number, shortId, time } from "../lib/format.js";
import { signInHref } from "../lib/routes.js";
import { aside } from "../parts/states.js";
import { button, code, link, longList, notice, openDialog, row } from "../parts/widgets.js";
import { hueOf } from "./lanes.js";
import { shareBar } from "./refs.js";

const VERSIONS_SHOWN = 6;
const MOST_INSTANCES = 1000;

/** Null for a reader who may not see host names. @param {Page} page @param {string} name
 * @returns {Promise<Fleet | null>} */
export async function readFleet({ session, signal }, name) {
  // Without a token, only a server that trusts its own machine tells them, and that one opens every namespace.
  if (!session.token && !session.anonymous_read.includes("*")) return null;
  try {
    return await get(`${pathOf(name)}/fleet`, signal, { limit: "0" });
  } catch (error) {
    if (hasStatus(error, session.token ? 403 : 401)) return null;
    throw error;
  }
}

/** @param {RecordPage} page @param {string} id */
async function instancesOf({ record, signal }, id) {
  /** @type {Fleet} */
  const { instances, total } = await get(`${pathOf(`${record.name}@${id}`)}/fleet`, signal, { limit: MOST_INSTANCES });
  return [
    longList(instances, ({ name, time: when, java, archive }) =>
      row(code(name), [java && `Java ${java}`, archive && "archive", time(when)].filter(Boolean).join(" · ")), 20),
    total > instances.length && h("p", "muted", `classd fleet lists all ${number(total)}.`),
  ];
}

/** In a dialog, so that the list holds still while the fleet restarts. @param {RecordPage} page @param {string} id */
function showInstances(page, id) {
  const dialog = openDialog(page.signal, `Instances that last started ${shortId(id)}`,
    aside(instancesOf(page, id), "Loading…"), h("div", "controls end", button("Close", () => dialog.close())));
}

/** @param {ReleasesPage} page @param {Fleet | null} fleet */
export function fleetByVersion(page, fleet) {
  if (!fleet) {
    return h("p", "muted", "Host names are not public. ", link(signInHref(), "Sign in"),
      " with a token for this namespace to see them.");
  }
  const { record, lanes } = page;
  const versions = fleet.snapshots.filter(({ instances }) => instances > 0);
  /** @param {Fleet["snapshots"][number]} version */
  const hueOfVersion = ({ current, pins }) =>
    (current ? hueOf(lanes, null) : hueOf(lanes, lanes.find((ref) => ref !== null && pins.includes(ref)) ?? ""));

  /** @param {Fleet["snapshots"][number]} version */
  function versionRow(version) {
    const { snapshot, instances, share, with_archive: archived, current, pins } = version;
    const name = current ? "current" : listed(pins.map((pin) => `@${pin}`), 2) || "earlier";
    return h("li", { class: "row cohort", "data-snapshot": snapshot },
      h("span", "tags", h("span", `tag ${hueOfVersion(version)}`, name), snapshotLink(record, snapshot),
        h("strong", "", `${number(100 * share)}%`)),
      h("span", "tags", archived > 0 && h("small", "", `${number(archived)} with archive`),
        button(count(instances, "instance"), () => showInstances(page, snapshot), "small")));
  }
  return [
    !fleet.fresh && notice("warn", "Some starts may be missing.", "The server could not read its store just now."),
    fleet.dropped_until && notice("warn", "The table is full.", `Starts until ${time(fleet.dropped_until)} are gone.`),
    versions.length > 0 && shareBar(versions.map((version) => ({ hue: hueOfVersion(version), weight: version.instances,
      label: `${shortId(version.snapshot)}: ${count(version.instances, "instance")}` }))),
    longList(versions, versionRow, VERSIONS_SHOWN),
    h("p", "muted byline", versions.length > 0
      ? `Each instance's last start in ${fleet.max_age_days} days. It may have stopped since.`
      : "No instance has started yet. classd run and the launcher report their starts."),
  ];
}
