// Building the page. Strings always become text nodes, so no name or category is ever read as markup.

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

// `data-key` names a control from one drawing to the next, so that the keyboard keeps its place and lists their scroll.
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  const caret = document.activeElement.selectionStart;
  const scrolled = new Map(
    [...parent.querySelectorAll("[data-scroll]")].map((node) => [node.dataset.scroll, node.scrollTop]),
  );
  parent.replaceChildren(...present(children));
  for (const node of parent.querySelectorAll("[data-scroll]")) node.scrollTop = scrolled.get(node.dataset.scroll) ?? 0;
  const control = keyed(parent, focused);
  control?.focus({ preventScroll: true });
  if (control?.selectionStart != null) control.setSelectionRange(caret, caret);
}

export const keyed = (parent, key) => (key ? parent.querySelector(`[data-key="${CSS.escape(key)}"]`) : null);

export const button = (text, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, "data-key": text, ...attributes }, text);

// `options` are pairs of a value and its text. Values may be of any type.
export function choice(label, options, chosen, onchoose, attributes = {}) {
  const onchange = (event) => onchoose(options[event.target.selectedIndex][0]);
  const items = options.map(([value, text]) => element("option", { selected: value === chosen }, text));
  return element("select", { "aria-label": label, "data-key": label, onchange, onkeydown, ...attributes }, items);
}

// In a closed list an arrow key chooses the next option at once, which would make an edit of each one on the way.
function onkeydown(event) {
  if (!event.key.startsWith("Arrow") || event.altKey || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
}

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return element("form", { class: "row", onsubmit: submit }, children);
}

export function bar(share) {
  const filled = element("i");
  filled.style.width = `${100 * share}%`;
  return element("span", { class: "bar" }, filled);
}

export const numberCell = (text, ...more) => element("td", { class: "number" }, text, more);
export const numberHeading = (text, attributes = {}) => element("th", { class: "number", ...attributes }, text);

const digits = (places) => ({ minimumFractionDigits: places, maximumFractionDigits: places, signDisplay: "negative" });
export const fixed = (value, places) =>
  value == null ? "" : value.toLocaleString("en", digits(places)).replace("-", "−");
export const percent = (value) => (value == null ? "" : `${fixed(100 * value, 1)}%`);
export const signed = (value, places) => (Number(value.toFixed(places)) > 0 ? "+" : "") + fixed(value, places);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replaceAll("_", " ");
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// A rise or fall, or nothing if it is too small to show.
export function change(value, places) {
  if (!Number(value.toFixed(places))) return null;
  return element("span", { class: value > 0 ? "up" : "down" }, signed(value, places));
}
