// Work that lasts no longer than its view.

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Calls back after each pause, never two calls at once, until the signal aborts.
 * @param {number} milliseconds @param {AbortSignal} signal @param {() => unknown} callback */
export async function repeat(milliseconds, signal, callback) {
  for (;;) {
    await pause(milliseconds);
    if (signal.aborted) return;
    await callback();
  }
}

/** Gives a function that returns a new signal and aborts its last, so that a stale answer is never shown.
 * @param {AbortSignal} [outer] Aborts them all. */
export function latestOnly(outer) {
  let controller = new AbortController();
  outer?.addEventListener("abort", () => controller.abort());
  return () => {
    controller.abort();
    controller = new AbortController();
    if (outer?.aborted) controller.abort();
    return controller.signal;
  };
}
