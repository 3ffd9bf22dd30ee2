// The picture of one resolution: requests climb the left side, and come back down the right.

import { boxIn, fill, h, onLayout, svg } from "../lib/dom.js";
import { chainOf, childrenOf } from "../lib/model.js";
import { loaderTitle } from "../loaders/card.js";
import { button, code, link } from "../parts/widgets.js";
import { hopsOf, stopsOf } from "./trace.js";

const STEP_MILLISECONDS = 700;

/** @param {import("./trace.js").Stop} stop */
function stopRow({ label, state, note, step, isSource }) {
  return h("li", { class: `stop ${state}`, "data-step": step },
    h("span", "badge", step !== undefined && step + 1), isSource ? code(label) : h("span", "", label),
    h("span", "note", note));
}

/**
 * An arrow around the side of the cards. One that passes a card swings wider, and lands clear of the others.
 * @param {ReturnType<typeof hopsOf>[number]} hop @param {DOMRect} from @param {DOMRect} to
 * @param {number} span How many levels it crosses. @param {number} gutter
 */
function arrow({ asks, step }, from, to, span, gutter) {
  const up = to.top < from.top;
  const [side, x] = up ? [-1, from.left] : [1, from.right];
  const wide = span > 1;
  const lane = x + side * gutter * (wide ? 0.78 : 0.42);
  const near = wide ? 34 : 14;
  const [start, end] = up ? [from.top + near, to.bottom - near] : [from.bottom - near, to.top + near];
  const turn = side * Math.min(10, gutter / 4);
  const tip = x + side * 2;
  const line = `M${x} ${start} H${lane - turn} q${turn} 0 ${turn} ${turn} V${end - turn}` +
    ` q0 ${turn} ${-turn} ${turn} H${tip}`;
  const middle = wide ? end - side * 70 : (start + end) / 2;
  return svg("g", { class: `hop ${asks ? "asks" : "returns"}`, "data-step": step },
    svg("path", { class: "line", d: line }),
    svg("path", { d: `M${tip + side * 6} ${end - 5} L${tip} ${end} l${side * 6} 5` }),
    asks && [svg("circle", { cx: lane, cy: middle, r: 10 }), svg("text", { x: lane, y: middle }, step + 1)]);
}

/** @param {NamespacePage} page @param {Explanation} explanation @param {(loader: string) => string} askHref
 * @param {() => void} onDrawn */
function picture({ ns, namespace, signal }, explanation, askHref, onDrawn) {
  // Besides the parents, a search may visit app, for its share of the JDK.
  const involved = new Set([...chainOf(namespace, explanation.asked).map(({ name }) => name),
    ...explanation.steps.map(({ loader }) => loader)]);
  const loaders = namespace.loaders.filter(({ name }) => involved.has(name));
  const cards = loaders.map((loader) => {
    const others = childrenOf(namespace, loader.name).filter(({ name }) => !involved.has(name));
    return h("article", { class: `loader ${loader.name === explanation.loader ? "winner" : ""}`,
      "data-loader": loader.name },
    loaderTitle(ns, loader, loader.name === explanation.asked && h("span", "tag start", "asked here")),
    h("ol", "stops", stopsOf(loader, explanation).map(stopRow)),
    others.length > 0 && h("p", "aside", "Other children, never asked: ",
      others.map(({ name }, index) => [index > 0 && ", ", link(askHref(name), name)])));
  });
  const arrows = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const frame = h("div", "chain", arrows, cards);
  onLayout(frame, signal, () => {
    const boxes = cards.map((element) => boxIn(element, frame));
    fill(arrows, hopsOf(explanation.steps).map((hop) => {
      const [from, to] = [hop.from, hop.to].map((name) => loaders.findIndex((loader) => loader.name === name));
      return arrow(hop, boxes[from], boxes[to], Math.abs(from - to), boxes[0].left);
    }));
    onDrawn();
  });
  const legend = h("p", "legend", h("span", "key asks", "asks upward"), h("span", "key returns", "comes back empty"));
  return h("div", "canvas", frame, legend);
}

/** @param {Step} step */
function sentenceOf({ loader, action, detail }) {
  const joint = action === "cache" ? " cache: " : /^(not|found) in /.test(detail) ? ": " : " ";
  return [h("strong", "", loader), joint, detail];
}

/** The picture, its steps in words, and the controls that walk through both.
 * @param {NamespacePage} page @param {Explanation} explanation @param {(loader: string) => string} askHref */
export function journey(page, explanation, askHref) {
  const { steps } = explanation;
  const last = steps.length - 1;
  let position = last;
  let timer = 0;

  function mark() {
    for (const part of element.querySelectorAll("[data-step]")) {
      const step = Number(part.getAttribute("data-step"));
      part.classList.toggle("ahead", step > position);
      part.classList.toggle("now", step === position);
    }
    element.classList.toggle("unfinished", position < last);
    counter.textContent = `Step ${position + 1} of ${steps.length}`;
  }

  /** @param {number} step @param {boolean} [playing] */
  function go(step, playing = false) {
    clearTimeout(timer);
    position = Math.max(0, Math.min(step, last));
    timer = playing && position < last ? setTimeout(() => go(position + 1, true), STEP_MILLISECONDS) : 0;
    play.textContent = timer ? "Pause" : "Play";
    mark();
  }

  const play = button("Play", () => (timer ? go(position) : go(position < last ? position + 1 : 0, true)), "primary");
  const counter = h("h2", { "aria-live": "polite" });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && !event.altKey && !event.metaKey) go(position + move);
  };
  const element = h("div", { class: "journey", onkeydown },
    picture(page, explanation, askHref, mark),
    h("section", "panel",
      h("div", "player", counter, button("Back", () => go(position - 1)), button("Next", () => go(position + 1)), play),
      h("ol", "steps", steps.map((step, index) => h("li", { class: step.result, "data-step": index },
        h("button", { type: "button", onclick: () => go(index) },
          h("span", "badge", index + 1), h("span", "", sentenceOf(step))))))));
  page.signal.addEventListener("abort", () => clearTimeout(timer));
  mark();
  return element;
}
