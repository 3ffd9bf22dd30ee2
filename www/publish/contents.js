// The sources and loaders of a version, each of which can be removed.

import { propose } from "../changes/dialog.js";
import { sourcesOf } from "../changes/edits.js";
import { effectsOfEdits } from "../changes/effects.js";
import { refName } from "../changes/record.js";
import { sourceLabel } from "../classes/labels.js";
import { pathOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { size } from "../lib/format.js";
import { segment } from "../lib/routes.js";
import { code, longList, row } from "../parts/widgets.js";
import { editsOfRemoval, ownSources } from "./draft.js";

const SOURCES_SHOWN = 12;

/** @param {RecordPage} page @param {Ref} ref @param {string} what @param {string} path @param {Edit[]} edits */
function removeButton(page, ref, what, path, edits) {
  const { record } = page;
  const onclick = () => propose(page, {
    title: `Remove ${what} from ${refName(record, ref)}?`,
    content: [h("p", "", "This publishes a new version. A rollback undoes it."), effectsOfEdits(page, ref, edits)],
    verb: "Remove",
    isDestructive: true,
    call: () => ({ method: "DELETE", path, done: `Removed ${what} from ${refName(record, ref)}.` }),
  });
  return h("button", { type: "button", class: "small", "aria-label": `Remove ${what}`, onclick }, "Remove");
}

/** @param {RecordPage} page @param {Ref} ref @param {DescribedLoader[]} loaders */
export function contents(page, ref, loaders) {
  const sections = loaders.map((loader, index) => {
    const path = pathOf(refName(page.record, ref), loader.name);
    const sources = ownSources(loader).filter(({ nested }) => !nested);
    const isStandard = index < 3;
    const isLeaf = !loaders.some(({ parent }) => parent === loader.name);
    const subjects = ["the loader", ...sourcesOf(loader).map(({ name }) => name)];
    /** The API removes a source by its name, and so not one of several namesakes. @param {DescribedSource} source */
    function sourceRow(source) {
      const [{ name }, label] = [source, sourceLabel(loader, source)];
      return row(code(label), h("span", "size", size(source.size)), label === name &&
        removeButton(page, ref, name, `${path}/sources/${segment(name)}`, editsOfRemoval(loader, source)));
    }
    return (sources.length > 0 || !isStandard) && h("section", "holding",
      h("div", "spread", h("h3", "", `Loader ${loader.name}`),
        !isStandard && isLeaf && removeButton(page, ref, `the loader ${loader.name}`, path,
          subjects.map((subject) => ({ kind: "remove", loader: loader.name, subject })))),
      longList(sources, sourceRow, SOURCES_SHOWN));
  });
  return sections.some(Boolean) ? sections : h("p", "muted", "Nothing yet.");
}
