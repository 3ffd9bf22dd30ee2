// Tells a server that is working on a slow answer from one that has stopped. No request is given up for it, since a
// check may rightly take minutes.

import { pause } from "./tasks.js";

const QUIET_MILLISECONDS = 1500;
const PROBE_MILLISECONDS = 2500;

/** @type {(silent: boolean) => void} */
let listener = () => {};
let waiting = 0;
let signsOfLife = 0;
let watching = false;

/** @param {typeof listener} callback Hears whether the server is silent, perhaps several times over. */
export function onSilence(callback) {
  listener = callback;
}

export function heard() {
  signsOfLife += 1;
  listener(false);
}

/** @param {number} milliseconds */
export async function isAlive(milliseconds = PROBE_MILLISECONDS) {
  const options = /** @type {const} */ ({ cache: "no-store", signal: AbortSignal.timeout(milliseconds) });
  return fetch("healthz", options).then((answer) => answer.ok, () => false);
}

async function watch() {
  watching = true;
  while (waiting > 0) {
    const before = signsOfLife;
    const isQuiet = () => waiting > 0 && signsOfLife === before;
    await pause(QUIET_MILLISECONDS);
    if (isQuiet()) listener(!(await isAlive()) && isQuiet());
  }
  watching = false;
}

/** Watches the server until it has answered. @template T @param {Promise<T>} answer */
export async function watched(answer) {
  waiting += 1;
  if (!watching) watch();
  try {
    const value = await answer;
    heard();
    return value;
  } finally {
    waiting -= 1;
    if (waiting === 0) listener(false);
  }
}
