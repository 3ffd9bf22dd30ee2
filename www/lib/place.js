// Where the reader was in a view, so that Back returns there. It is kept in the browser's entry for that view.

/** What the reader has done to a list or a fold of this view, if anything. @param {string} key */
export function recall(key) {
  return history.state?.[key];
}

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  history.replaceState({ ...history.state, [key]: value }, "");
}

/** @param {Element} view @param {string | null} address */
function linksTo(view, address) {
  return [...view.querySelectorAll("a")].filter((link) => link.getAttribute("href") === address);
}

/** Notes the link by which the reader leaves. An offset would not do, as rows out of sight have no true height.
 * @param {Element} view */
export function trackExits(view) {
  history.scrollRestoration = "manual";
  view.addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a");
    if (!link) return;
    const address = link.getAttribute("href");
    remember("exit", { address, index: linksTo(view, address).indexOf(link), top: link.getBoundingClientRect().top });
  });
}

/** Puts that link where it was, once it is drawn, unless the reader scrolls first.
 * @param {Element} view @param {AbortSignal} signal */
export async function returnToExit(view, signal) {
  const exit = recall("exit");
  while (exit && !signal.aborted && scrollY === 0) {
    const link = linksTo(view, exit.address)[exit.index];
    if (link) {
      link.focus({ preventScroll: true });
      // The first move brings rows into sight, and so changes their heights.
      for (let move = 0; move < 3 && !signal.aborted; move++) {
        scrollBy(0, link.getBoundingClientRect().top - exit.top);
        await new Promise(requestAnimationFrame);
      }
    }
    if (link || !view.querySelector("[aria-busy]")) return;
    await new Promise(requestAnimationFrame);
  }
}
