// Each replica counts for itself, and a balancer may hand a request to any. So the page keeps to one of them.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { notice } from "../parts/widgets.js";

/** How often one update asks, in the hope of reaching the chosen replica. */
const TRIES = 4;

/** A replica that has not answered for so long has stopped, or has restarted under another name. */
const FORGOTTEN_MILLISECONDS = 60_000;
const LATE_MILLISECONDS = 10_000;

/** The latest answer of each server. One that is no replica has the name null. */
export class Answers {
  /** @type {Map<string | null, {activity: LoaderActivity, at: number}>} */
  #latest = new Map();

  /** @param {() => Promise<LoaderActivity>} ask @param {string | null} chosen */
  constructor(ask, chosen) {
    this.ask = ask;
    this.chosen = chosen;
  }

  async #hear() {
    const activity = await this.ask();
    this.#latest.set(activity.replica, { activity, at: performance.now() });
    return activity;
  }

  /** Asks, and gives the chosen replica's latest answer. If it has none, another is chosen. */
  async update() {
    let activity = await this.#hear();
    // With none chosen yet, the further tries learn of the other replicas.
    for (let tries = 1; activity.replica && activity.replica !== this.chosen && tries < TRIES; tries++) {
      activity = await this.#hear();
    }
    for (const [name, { at }] of this.#latest) {
      if (performance.now() - at > FORGOTTEN_MILLISECONDS) this.#latest.delete(name);
    }
    if (!this.#latest.has(this.chosen)) this.chosen = activity.replica;
    return this.#latest.get(this.chosen)?.activity ?? activity;
  }

  /** Says whose figures these are, and leads to the others'. @param {(replica: string) => string} hrefOf */
  chooser(hrefOf) {
    if (!this.chosen) return null;
    const isLate = performance.now() - (this.#latest.get(this.chosen)?.at ?? 0) > LATE_MILLISECONDS;
    const heard = [...this.#latest].sort(([a], [b]) => String(a).localeCompare(String(b)));
    return notice(isLate ? "warn" : "", "These figures are one replica's.",
      isLate ? "It has not answered lately, so they are stale." : "Each counts only what it has answered itself.",
      h("nav", { class: "pills", "aria-label": "Replicas" }, heard.map(([name, { activity: { now } }]) => name &&
        h("a", { href: hrefOf(name), "aria-current": name === this.chosen && "true" }, name, " ",
          h("small", "", count(now.requests, "request"), now.refused > 0 && `, ${number(now.refused)} refused`)))));
  }
}
