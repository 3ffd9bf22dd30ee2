// The console's own URLs, which all follow the #, and the strings of the API's.

/** "?a=b", without the empty values. @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text && `?${text.replaceAll("%2F", "/")}`;
}

/** One part of a path. @param {string} text */
export function segment(text) {
  return encodeURIComponent(text).replaceAll("%40", "@");
}

/** @param {string} ns @param {string} [view] @param {Query} [query] */
export function href(ns, view = "", query = {}) {
  return `#/ns/${segment(ns)}${view && `/${view}`}${queryString(query)}`;
}

/** The binary name of an entry that is a class, or null. @param {string} entry */
export function classNameOf(entry) {
  const stem = /^([^.]+)\.class$/.exec(entry)?.[1];
  return stem && !stem.startsWith("META-INF/") ? stem.replaceAll("/", ".") : null;
}

/** The resolution of an entry. @param {string} ns @param {string} loader @param {string} entry */
export function resolveHref(ns, loader, entry) {
  const name = classNameOf(entry);
  return href(ns, "resolve", name ? { loader, name } : { loader, resource: entry });
}

export function signInHref() {
  return location.hash.startsWith("#/signin") ? location.hash : `#/signin${queryString({ next: location.hash })}`;
}

/** What the address bar asks for. `ns` is empty outside a namespace. */
export function currentRoute() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const [, ns = "", view = path] = /^ns\/([\w-][\w.@-]*)\/?(.*)$/.exec(path.replace("%40", "@")) ?? [];
  return { ns, view, params: new URLSearchParams(query) };
}

/** Keeps the address in step with a filter, without a history entry or a redraw. @param {string} hash */
export function rewrite(hash) {
  history.replaceState(null, "", hash);
}

/** Draws the current view afresh. */
export function refresh() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}
