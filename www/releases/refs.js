// Where the current version and each pin are now, and what a new start gets.

import { snapshotLink } from "../changes/entry.js";
import { isMove, readSnapshot, refName, snapshotAt } from "../changes/record.js";
import { get, pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, shortId, size } from "../lib/format.js";
import { refresh } from "../lib/routes.js";
import { aside, messageOf } from "../parts/states.js";
import { showOutcome } from "../parts/tray.js";
import { announce, button, longList, notice, panel } from "../parts/widgets.js";
import { askForCanary, askToEndCanary, askToPromote, askToRollBack, askToUnpin } from "./actions.js";
import { hueOf } from "./lanes.js";

const REFS_SHOWN = 6;

/** @param {{hue: string, weight: number, label: string}[]} shares */
export function shareBar(shares) {
  const label = shares.map((share) => share.label).join("; ");
  return h("div", { class: "shares", role: "img", "aria-label": label }, shares.map(({ hue, weight, label: title }) => {
    const part = h("span", { class: hue, title });
    part.style.flexGrow = String(weight);
    return weight > 0 && part;
  }));
}

/** A snapshot's signatures and archives. @param {RecordPage} page @param {string} id */
export function seals(page, id) {
  const keys = page.record.trusted_keys;
  return aside(readSnapshot(page, id).then(({ signed_by: signers, archives }) => h("span", "tags",
    signers.length > 0 &&
      h("span", { class: "tag", title: `By the keys ${signers.map(shortId).join(", ")}` }, "✓ signed"),
    keys.length > 0 && !signers.some((key) => keys.includes(key)) && h("span", "tag bad", "no trusted signature"),
    archives.length > 0 && h("span", { class: "tag", title: archives.map((archive) =>
      `${archive.name}, ${size(archive.size)}${archive.signed_by.length ? ", signed" : ""}`).join("\n") },
    count(archives.length, "archive")))));
}

/** Only the server knows a pin's way back. The change still holds for the page's own revision.
 * @param {RecordPage} page @param {string} pin */
async function askToRollPinBack(page, pin) {
  try {
    /** @type {NamespaceRecord} */
    const { snapshot, rollback_to: id } =
      await get(`${pathOf(refName(page.record, pin))}/history`, page.signal, { limit: "0" });
    if (snapshot !== page.record.pins[pin]) {
      showOutcome(notice("warn", `@${pin} has moved since this page showed it.`, "Look again before you roll back."));
      refresh();
    } else if (!id) announce(`@${pin} has been nowhere before this`);
    else if (!document.querySelector("dialog")) askToRollBack(page, pin, id);
  } catch (error) {
    if (!page.signal.aborted) announce(messageOf(error));
  }
}

/** @param {ReleasesPage} page @param {Ref} ref */
function actions(page, ref) {
  const { snapshot: current, rollback_to: wayBack, pins, canary, configured, history, total } = page.record;
  const small = (/** @type {string} */ label, /** @type {() => unknown} */ act) => button(label, act, "small");
  // As with classd rollback, the first step back is the end of the canary.
  if (ref === null && current && canary && pins[canary.pin] !== current) {
    return small("Roll back", () => askToEndCanary(page, canary.pin, current));
  }
  if (ref === null) return wayBack && !configured && small("Roll back", () => askToRollBack(page, null, wayBack));
  const [isOnTrial, differs] = [canary?.pin === ref, pins[ref] !== current];
  const moves = history.filter((entry) => entry.pin === ref && isMove(entry));
  const mayHaveMoved = moves.length > 0 ? moves.some(({ from }) => from) : history.length < total;
  return [
    differs && !configured && small("Promote", () => askToPromote(page, ref)),
    current && (canary ? isOnTrial : differs) &&
      small(canary ? "Change share" : "Canary", () => askForCanary(page, ref)),
    current && isOnTrial && small("End canary", () => askToEndCanary(page, ref, current)),
    mayHaveMoved && small("Roll back", () => askToRollPinBack(page, ref)),
    small("Remove", () => askToUnpin(page, ref)),
  ];
}

/** @param {ReleasesPage} page */
export function refsPanel(page) {
  const { record, lanes, mayChange } = page;
  const { snapshot: current, canary } = record;
  const refs = [...new Set([...lanes, ...Object.keys(record.pins).sort()])].filter((ref) => snapshotAt(record, ref));
  /** @param {Ref} ref */
  const percentOf = (ref) =>
    (ref === null ? 100 - (canary?.percent ?? 0) : ref === canary?.pin ? canary.percent : null);
  /** @param {Ref} ref */
  const labelOf = (ref) => (ref === null ? "current" : `@${ref}`);

  /** @param {Ref} ref */
  function refRow(ref) {
    const id = snapshotAt(record, ref) ?? "";
    return h("li", { class: "row ref", "data-ref": labelOf(ref) },
      h("div", "tags", h("span", `tag ${hueOf(lanes, ref)}`, labelOf(ref)), snapshotLink(record, id),
        canary && percentOf(ref) !== null && h("strong", "", `${percentOf(ref)}%`, ref !== null && " canary"),
        seals(page, id)),
      mayChange && h("div", "controls", actions(page, ref)));
  }
  return panel("What a start gets now",
    current
      ? shareBar([null, ...canary ? [canary.pin] : []].map((ref) =>
        ({ hue: hueOf(lanes, ref), weight: percentOf(ref) ?? 0, label: `${labelOf(ref)}: ${percentOf(ref)}%` })))
      : h("p", "muted", `There is no current version, so nothing starts by ${record.name} alone.`),
    longList(refs, refRow, REFS_SHOWN));
}
