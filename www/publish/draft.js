// What the form, as it is filled in, would do to a loader. The server does the same, at the same revision.

import { sourcesOf, stemOf } from "../changes/edits.js";
import { count } from "../lib/format.js";

/** What one can name to replace or remove it. @param {DescribedLoader | undefined} loader */
export function ownSources(loader) {
  return sourcesOf(loader).filter(({ jdk }) => !jdk);
}

/** The libraries from inside a war or a Spring Boot jar. They go when it does.
 * @param {DescribedLoader} loader @param {DescribedSource} source */
function nestedIn(loader, source) {
  return sourcesOf(loader).filter(({ via, nested }) => nested && via === source.name);
}

/** @param {DescribedLoader} loader @param {DescribedSource} source @returns {Edit[]} */
export function editsOfRemoval(loader, source) {
  const after = source.via ? [] : loader.agents?.includes(source) ? loader.agents : [];
  const following = after.slice(after.indexOf(source) + 1);
  const end = following.findIndex(({ via }) => !via);
  /** @param {string} note @returns {(source: DescribedSource) => Edit} */
  const removal = (note) => ({ name }) => ({ kind: "remove", loader: loader.name, subject: name, note });
  return [
    removal("")(source),
    ...nestedIn(loader, source).map(removal(`from inside ${source.name}`)),
    ...following.slice(0, end < 0 ? undefined : end).map(removal("which that agent brought")),
  ];
}

/**
 * `conflict` is why the server would refuse it. `rival` is a source that stays, though it looks like another version.
 * @param {DescribedLoader[]} loaders @param {string} name The loader's. @param {string} file @param {string} replaces
 * @returns {{edits: Edit[], conflict?: string, rival?: string}}
 */
export function draftOf(loaders, name, file, replaces) {
  const loader = loaders.find((each) => each.name === name);
  const sources = ownSources(loader);
  const [old, twin] = sources.filter((source) => source.name === (replaces || file));
  if (twin) return { edits: [], conflict: `${name} has several sources named ${old.name}. Use classd publish.` };
  if (replaces && replaces !== file && sources.some((source) => source.name === file)) {
    return { edits: [], conflict: `${name} already has ${file}. Remove that or ${replaces} first.` };
  }
  if (loader && old) {
    const subject = old.name === file ? file : `${old.name} → ${file}`;
    const libraries = nestedIn(loader, old).length;
    const note = libraries > 0 ? `with the ${count(libraries, "library", "libraries")} inside it` : "";
    return { edits: [{ kind: "replace", loader: name, subject, note }] };
  }
  const isNew = !loader && !["bootstrap", "ext", "app"].includes(name);
  return {
    edits: [
      ...isNew ? [/** @type {Edit} */ ({ kind: "add", loader: name, subject: "the loader", note: "below app" })] : [],
      { kind: "add", loader: name, subject: file, note: loader?.sources.length ? "last on its class path" : "" },
    ],
    rival: sources.find((source) => stemOf(source.name) === stemOf(file))?.name,
  };
}
