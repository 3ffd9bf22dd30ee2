// Adds, replaces and removes jars, in the current version or under a pin.

import { reasonField, submitButton } from "../changes/dialog.js";
import { editList, editsOfMove } from "../changes/edits.js";
import { effectsOfEdits, idOf } from "../changes/effects.js";
import { isBehind, readSnapshot, refName, snapshotAt } from "../changes/record.js";
import { obstacleTo } from "../changes/rights.js";
import { fill, h } from "../lib/dom.js";
import { size, time } from "../lib/format.js";
import { href, rewrite } from "../lib/routes.js";
import { latestOnly } from "../lib/tasks.js";
import { aside, settle, signInButton, state } from "../parts/states.js";
import { code, field, form, heading, LABEL, notice, PIN_NAME, select } from "../parts/widgets.js";
import { contents } from "./contents.js";
import { draftOf, ownSources } from "./draft.js";
import { publishJar } from "./transfer.js";

/** @param {Session} session @param {NamespaceRecord} [record] */
function blocked(session, record) {
  if (record?.configured) {
    return state("This namespace comes from the configuration", "Change its jars there, and reload the server.");
  }
  const obstacle = obstacleTo(session, record?.name);
  if (obstacle) {
    return state(...obstacle, session.writable && signInButton(session.token ? "Use another token" : "Sign in"));
  }
  return !!record?.trusted_keys.length && state("This namespace takes only signed versions",
    ["A key does not belong in a browser, so publish with ", code("classd publish --sign"), ". You can release here."]);
}

/** @param {Page} page */
export function namespaceChoiceView({ session }) {
  const input = h("input", { name: "namespace", ...LABEL, "data-focus": true });
  return blocked(session) || form("panel narrow", () => (location.hash = href(input.value, "publish")),
    heading("Publish a jar", "A namespace holds the versions of one application."),
    field("Namespace, new or old", input), h("button", "primary", "Continue"));
}

/** @param {RecordPage} page @param {Ref} ref @param {ReturnType<typeof draftOf>} draft */
function forecast(page, ref, { edits, conflict, rival }) {
  const { record } = page;
  if (conflict) return notice("bad", "This cannot be published.", conflict);
  return [
    (record.total === 0 || record.retired) && h("p", "", "This creates the namespace ", code(record.name),
      record.retired && " anew, without what it held", "."),
    rival && notice("warn", `${rival} stays, and comes first.`, "If this is its next version, choose it above."),
    effectsOfEdits(page, ref, edits),
  ];
}

/** A jar is added to what the pin holds, and that may be what was rolled back.
 * @param {RecordPage} page @param {Ref} ref */
function inheritance(page, ref) {
  const { record } = page;
  const base = snapshotAt(record, ref);
  if (ref === null || !base || !record.snapshot || base === record.snapshot) return null;
  const differences = aside(editsOfMove(page, record.snapshot, base).then(editList));
  return isBehind(record, ref)
    ? notice("warn", `@${ref} is older than the current version.`,
      "Its promotion would also bring the changes below. To start from the current version, name a new pin.",
      differences)
    : notice("", `This builds on what @${ref} holds,`, "which differs from the current version so:", differences);
}

/** @param {RecordPage} page */
export function publishView(page) {
  const { record, session, params } = page;
  const refused = blocked(session, record);
  if (refused) return refused;

  const isDeleted = record.retired?.action === "delete";
  const staged = isDeleted ? null : params.get("pin") ?? page.pin;
  const destination = select("destination", [["current", "The current version"], ["pin", "A pin, to release later"]],
    staged ? "pin" : "current");
  destination.disabled = isDeleted;
  const pin = h("input", { name: "pin", ...PIN_NAME, value: staged || "next", list: "pins" });
  const loader = h("input", { name: "loader", ...LABEL, value: "app", list: "loaders" });
  const file = h("input", { name: "file", type: "file", accept: ".jar,.war,.zip", required: true });
  const replaces = h("select", { name: "replaces" });
  const check = h("input", { name: "check", type: "checkbox" });
  const [reason, submit, pinField] = [reasonField(), submitButton("Publish"), field("Pin, new or old", pin)];
  const [loaderNames, held, inherited] = [h("datalist", { id: "loaders" }), h("section", "panel"), h("div")];
  const preview = h("div", { class: "stack preview", role: "status" });
  const nextSignal = latestOnly(page.signal);

  /** Those of the version that the change starts from; null until they are known. @type {DescribedLoader[] | null} */
  let loaders = null;
  const chosenRef = () => (destination.value === "pin" ? pin.value : null);

  function foretell() {
    const [jar] = file.files ?? [];
    const draft = jar && loaders && draftOf(loaders, loader.value, jar.name, replaces.value);
    // Reading its size makes the browser hold the file to this state, and refuse to send one that was rebuilt.
    fill(preview, draft && [h("h3", "", `With this file of ${size(jar.size)}, written ${time(jar.lastModified)}`),
      forecast(page, chosenRef(), draft)]);
    submit.disabled = !draft || !!draft.conflict;
  }

  /** A choice was made for one file, one loader and one version, and outlasts none of them. */
  function offerSources() {
    const sources = ownSources(loaders?.find(({ name }) => name === loader.value));
    fill(replaces, h("option", { value: "" }, "The jar of its name, if any"),
      sources.map(({ name, via, nested }) => h("option", { value: name }, name, nested && `, from inside ${via}`)));
    replaces.disabled = !file.files?.length;
    foretell();
  }

  /** @param {AbortSignal} signal */
  async function readBase(signal) {
    const ref = chosenRef();
    const own = snapshotAt(record, ref);
    const base = own ?? record.snapshot;
    const found = base ? (await readSnapshot(page, base)).description.loaders : [];
    signal.throwIfAborted();
    loaders = found;
    fill(loaderNames, loaders.map(({ name }) => h("option", { value: name })));
    offerSources();
    return [
      h("h2", "", `What ${refName(record, ref)} ${own || !base ? "holds" : "starts from"} `, base && idOf(base)),
      contents(page, ref, loaders),
    ];
  }

  function retarget() {
    const ref = chosenRef();
    pinField.hidden = pin.disabled = ref === null;
    submit.textContent = ref === null ? "Publish" : "Stage";
    fill(inherited, inheritance(page, ref));
    loaders = null;
    offerSources();
    const signal = nextSignal();
    if (pin.disabled || pin.validity.valid) settle(held, readBase(signal), signal);
    else fill(held, h("p", "muted", "Name a pin."));
  }

  async function publish() {
    const query = { replaces: replaces.value, check: check.checked ? "true" : "", message: reason.input.value.trim() };
    submit.disabled = true;
    await publishJar({ record, ref: chosenRef(), loader: loader.value, file: (file.files ?? [])[0], query });
    foretell();
  }

  function onTarget() {
    rewrite(href(record.name, "publish", { pin: chosenRef() }));
    retarget();
  }
  destination.addEventListener("change", onTarget);
  pin.addEventListener("input", onTarget);
  loader.addEventListener("input", offerSources);
  file.addEventListener("change", offerSources);
  replaces.addEventListener("change", foretell);
  retarget();
  return [
    heading("Publish", "Each change makes a new version. To change several jars as one, stage them under a pin."),
    h("div", "columns",
      form("panel", publish, h("h2", "", "Add or replace a jar"),
        h("div", "pair", field("Publish to", destination), pinField), inherited,
        h("datalist", { id: "pins" }, Object.keys(record.pins).map((value) => h("option", { value }))),
        field("Jar or war", file),
        h("div", "pair", field("Loader, new or old", loader), field("It replaces", replaces)), loaderNames,
        reason.element,
        h("label", "choice", check, "Only if a check finds no error"),
        preview, submit),
      held),
  ];
}
