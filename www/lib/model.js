// Questions about a namespace and a session that need no request.

/** A loader and its parents, bootstrap first. @param {Namespace} namespace @param {string | null} name
 * @returns {Loader[]} */
export function chainOf(namespace, name) {
  const loader = namespace.loaders.find((candidate) => candidate.name === name);
  return loader ? [...chainOf(namespace, loader.parent), loader] : [];
}

/** @param {Namespace} namespace @param {string | null} name */
export function childrenOf(namespace, name) {
  return namespace.loaders.filter((loader) => loader.parent === name);
}

/** Whom to ask for a name that this loader has: `app`, as a program would, if it can see it.
 * @param {Namespace} namespace @param {string} holder */
export function askerFor(namespace, holder) {
  return chainOf(namespace, "app").some((loader) => loader.name === holder) ? "app" : holder;
}

/** @param {Loader[]} loaders */
export function totalsOf(loaders) {
  const sources = loaders.flatMap((loader) => loader.sources);
  return {
    sources: sources.length,
    entries: sources.reduce((sum, source) => sum + source.entries, 0),
    size: sources.reduce((sum, source) => sum + source.size, 0),
  };
}

/** @param {string[]} grants @param {string} name */
export function covers(grants, name) {
  return grants.includes("*") || grants.includes(name);
}

/** @template T @param {T[]} items @param {(item: T) => string} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
