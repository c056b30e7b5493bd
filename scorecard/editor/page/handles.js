// Lines over a chart that the mouse or the arrow keys move from stop to stop: cuts, and the cut-off.

import { element } from "./elements.js";

// Keys often come in runs, and only where a run ends is worth a refit.
const PAUSE = 220;
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

// Stops are whole numbers from `least` to `most`, on a chart that runs from 0 to `width`.
export function handle({ label, stop, least, most, width, value, onmove, onpreview, onremove }) {
  const flag = element("span");
  const node = element(
    "div",
    { class: "handle", role: "slider", tabindex: 0, "aria-label": label, "data-key": label },
    flag,
  );
  let current = stop;
  let timer;
  const show = (wanted) => {
    current = Math.max(least, Math.min(most, wanted));
    node.style.left = `${(100 * current) / width}%`;
    flag.textContent = node.ariaValueNow = value(current);
    onpreview?.(value(current));
  };
  const commit = () => {
    clearTimeout(timer);
    timer = null;
    if (current === stop) return;
    const from = value(stop);
    stop = current;
    onmove(value(current), from);
  };
  Object.assign(node, { ariaValueMin: value(least), ariaValueMax: value(most) });
  node.onpointerdown = (event) => node.setPointerCapture(event.pointerId);
  node.onpointermove = (event) =>
    node.hasPointerCapture(event.pointerId) && show(stopAt(event, node.parentElement, width));
  node.onpointerup = commit;
  node.ondblclick = () => onremove?.(value(stop));
  node.onkeydown = (event) => {
    if (event.key in STEPS) {
      event.preventDefault();
      show(current + STEPS[event.key]);
      clearTimeout(timer);
      timer = setTimeout(commit, PAUSE);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      show(stop);
      onremove?.(value(stop));
    }
  };
  // Save must not open on a card that a key has already moved on from. A drawing also blurs, but ends no drag.
  node.onblur = () => timer && commit();
  show(stop);
  return node;
}

export function stopAt(event, layer, width) {
  const box = layer.getBoundingClientRect();
  return Math.round(((event.clientX - box.left) / box.width) * width);
}
