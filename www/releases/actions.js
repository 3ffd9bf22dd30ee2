// The changes that Releases offers, each with what it says beforehand.

import { propose } from "../changes/dialog.js";
import { contrast, effectOnCanary, effectsOfMove, idOf } from "../changes/effects.js";
import { pinsAt, readSnapshot, refName, snapshotAt } from "../changes/record.js";
import { get, pathOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, listed, shortId } from "../lib/format.js";
import { href, segment } from "../lib/routes.js";
import { aside } from "../parts/states.js";
import { code, field, link, notice, PIN_NAME } from "../parts/widgets.js";

/** The check takes seconds on a large application, and the reader need not wait for it.
 * @param {RecordPage} page @param {string} to */
function newErrors({ record: { name, snapshot: from }, signal }, to) {
  async function verdict() {
    /** @type {Difference} */
    const { new_findings: findings } = await get(`${pathOf(`${name}@${to}`)}/diff`, signal, { from });
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const details = link(href(name, "diff", { from: from && shortId(from), to: shortId(to) }), "See the difference");
    return errors > 0
      ? notice("bad", `A check finds ${count(errors, "new error")}.`, details)
      : h("p", "muted", "A check finds no new error. ", details);
  }
  return from && from !== to && aside(verdict(), "Checking for new errors…");
}

/** @param {RecordPage} page @param {string} pin */
export function askToPromote(page, pin) {
  const { name, pins } = page.record;
  const snapshot = pins[pin];
  propose(page, {
    title: `Promote @${pin}?`,
    content: effectsOfMove(page, null, snapshot, true, newErrors(page, snapshot)),
    verb: "Promote",
    call: async () => ({
      method: "POST", path: `${pathOf(name)}/promote`, done: `Promoted @${pin}: ${name} is at ${shortId(snapshot)}.`,
      body: { snapshot, description: (await readSnapshot(page, snapshot)).description },
    }),
  });
}

/** @param {RecordPage} page @param {Ref} ref @param {string} snapshot */
export function askToRollBack(page, ref, snapshot) {
  const { record } = page;
  const [name, left, { canary }] = [refName(record, ref), snapshotAt(record, ref), record];
  const others = [...left === record.snapshot ? [null] : [], ...pinsAt(record, left)]
    .filter((other) => left && other !== ref).map((other) => refName(record, other));
  propose(page, {
    title: left ? `Roll ${name} back?` : `Bring ${name} back?`,
    content: effectsOfMove(page, ref, snapshot, true, [
      ref === null && canary && record.pins[canary.pin] !== left &&
        notice("warn", `This moves the other ${100 - canary.percent}% too.`,
          "If only the canary fails, cancel this and choose End canary."),
      others.length > 0 && notice("warn", `${listed(others)} will stay at ${shortId(left ?? "")},`,
        "so whoever starts by that still gets the version that you are leaving."),
    ]),
    verb: left ? "Roll back" : "Bring back",
    call: () => ({ method: "POST", path: `${pathOf(name)}/rollback`, body: { snapshot },
      done: `${left ? "Rolled" : "Brought"} ${name} back ${left ? "to" : "at"} ${shortId(snapshot)}.` }),
  });
}

/** @param {RecordPage} page @param {string} snapshot */
export function askToPin(page, snapshot) {
  const effects = h("div", "stack", h("p", "muted", "A pinned snapshot is kept, and is served under its pin's name."));
  const input = h("input", { name: "pin", placeholder: "stable", ...PIN_NAME });
  input.oninput = () => fill(effects, input.value && effectsOfMove(page, input.value, snapshot, false));
  propose(page, {
    title: `Pin ${shortId(snapshot)}`,
    content: [field("Name, new or old", input), effects],
    verb: "Pin",
    call: () => ({ method: "PUT", path: `${pathOf(page.record.name)}/pins/${segment(input.value)}`, body: { snapshot },
      done: `Pinned ${shortId(snapshot)} as @${input.value}.` }),
  });
}

/** @param {RecordPage} page @param {string} pin */
export function askToUnpin(page, pin) {
  const { record } = page;
  propose(page, {
    title: `Remove the pin @${pin}?`,
    content: [
      h("p", "", "Nothing can start by ", code(refName(record, pin)), " afterwards. Its snapshot, ",
        idOf(record.pins[pin]), ", stays in the timeline, from where you can bring the pin back."),
      effectOnCanary(record, pin, true),
    ],
    verb: "Remove",
    isDestructive: true,
    call: () => ({ method: "DELETE", path: `${pathOf(record.name)}/pins/${segment(pin)}`, done: `Removed @${pin}.` }),
  });
}

/** @param {RecordPage} page @param {string} pin */
export function askForCanary(page, pin) {
  const { name, snapshot, pins, canary } = page.record;
  const input = h("input", { name: "percent", type: "number", min: 1, max: 100, required: true,
    value: canary?.percent ?? 10 });
  propose(page, {
    title: canary ? `Change the share of @${pin}` : `Try @${pin} on a share of the fleet`,
    content: [
      field("Share of the instances, in per cent", input),
      h("p", "", "That share of those that start by ", code(name), " get ", idOf(pins[pin]), " at their next start. ",
        "An instance's name decides, so a larger share moves nobody back."),
      newErrors(page, pins[pin]),
      contrast(page, snapshot, pins[pin]),
    ],
    verb: canary ? "Change the share" : "Start the canary",
    call: () => ({ method: "PUT", path: `${pathOf(name)}/canary`, body: { pin, percent: input.valueAsNumber },
      done: `@${pin} goes to ${input.valueAsNumber}% of the instances.` }),
  });
}

/** @param {RecordPage} page @param {string} pin @param {string} current */
export function askToEndCanary(page, pin, current) {
  const { name, pins } = page.record;
  propose(page, {
    title: `End the canary of @${pin}?`,
    content: [
      h("p", "", "Its instances get the current version, ", idOf(current), ", at their next start. ",
        "The pin stays, and nothing changes for the other instances. To take them back too, then roll back."),
      contrast(page, pins[pin], current),
    ],
    verb: "End the canary",
    call: () => ({ method: "PUT", path: `${pathOf(name)}/canary`, body: { pin, percent: 0 },
      done: `Ended the canary of @${pin}.` }),
  });
}

/** @param {RecordPage} page */
export function askToDelete(page) {
  const { name, retention_days: days } = page.record;
  propose(page, {
    title: `Delete ${name}?`,
    content: h("p", "", "Every URL of it gives 404 at once, also to JVMs that are running. ",
      `You can bring it back, with its history, for ${count(days || 1, "day")}.`),
    verb: "Delete",
    isDestructive: true,
    call: () => ({ method: "DELETE", path: pathOf(name), done: `Deleted ${name}.` }),
  });
}

/** @param {RecordPage} page */
export function askToPurge(page) {
  const { name } = page.record;
  propose(page, {
    title: `Destroy ${name} for good?`,
    content: [
      h("p", "", "This destroys its jars, its history and its fleet's table. Nothing can bring them back."),
      field(`Type ${name} to confirm`, h("input", { name: "confirmation", required: true, autocomplete: "off",
        pattern: name, title: name })),
    ],
    verb: "Destroy",
    isDestructive: true,
    leavesNoLog: true,
    call: () => ({ method: "DELETE", path: pathOf(name), query: { purge: "true" }, done: `Destroyed ${name}.` }),
  });
}
