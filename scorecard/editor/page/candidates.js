// The Candidates screen: every feature with its selection evidence, to sort, search, add, drop and swap.

import { button, change, element, fill, fixed, keyed, percent, sentence } from "./elements.js";
import { edit, extra, link, page } from "./server.js";

const PAGE = 100;
const DECISIONS = {
  selected: "In the card",
  low_iv: "Low IV",
  high_vif: "High VIF",
  high_psi: "High PSI",
  max_features: "Card is full",
};
const view = { search: "", key: null, rising: false, shown: PAGE, swap: null };
const inCard = (row) => row.decision === "selected";
const decision = (row) => DECISIONS[row.decision] ?? sentence(row.decision);

// `text` marks the columns of words. A column with no value in any row is left out.
const COLUMNS = [
  {
    key: "label",
    title: "Feature",
    text: true,
    cell: (row) => element("a", { href: link("bins", row.name), title: row.name }, row.label),
  },
  {
    key: "decision",
    title: "Decision",
    text: true,
    cell: (row) => element("span", { class: `tag ${inCard(row) ? "in" : row.barred ? "barred" : ""}` }, decision(row)),
  },
  { key: "iv_train", title: "IV train", cell: (row) => fixed(row.iv_train, 3) },
  { key: "iv_test", title: "IV test", cell: (row) => fixed(row.iv_test, 3) },
  {
    key: "gini_change",
    title: "Gini added",
    help: "On training rows: what the card loses without it, or would gain with it",
    cell: (row) => fixed(row.gini_change, 4),
  },
  { key: "missing_share", title: "Missing", cell: (row) => percent(row.missing_share) },
  { key: "vif", title: "VIF", cell: (row) => fixed(row.vif, 2) },
  { key: "psi", title: "PSI", help: "The highest in a training period", cell: (row) => fixed(row.psi, 3) },
  {
    key: "cluster",
    title: "Cluster",
    help: "Features in one cluster say much the same",
    cell: (row) => fixed(row.cluster, 0),
  },
  {
    key: "reason",
    title: "Why",
    text: true,
    cell: (row) => element("div", { class: "why", title: row.reason }, row.reason),
  },
];

export function startSwap({ name, label }) {
  Object.assign(view, { swap: { name, label }, search: "", key: "gini_change", rising: false, shown: PAGE });
  location.hash = link("candidates");
}

export const endSwap = () => (view.swap = null);

const list = element("div", { class: "scroll" });
// The list is inert while it is out of date, which takes the keyboard out of it. This names the control to go back to.
let waitingFocus = null;
const count = element("small", { class: "grow" });
const search = element("input", {
  type: "search",
  placeholder: "Search names, labels and decisions",
  "aria-label": "Search",
  "data-key": "search",
});
search.oninput = () => update({ search: search.value, shown: PAGE });

function update(changes) {
  Object.assign(view, changes);
  drawList();
}

export function drawCandidates(screen) {
  const { scrollTop } = list;
  if (list.contains(document.activeElement)) waitingFocus = document.activeElement.dataset.key;
  search.value = view.search;
  const cancel = () => {
    endSwap();
    page.draw();
  };
  const swapping =
    view.swap &&
    element(
      "span",
      { class: "notice row" },
      `Choose what takes the place of ${view.swap.label}.`,
      button("Cancel", cancel),
    );
  fill(
    screen,
    element(
      "section",
      { class: "panel column" },
      element("div", { class: "row tools" }, search, count, swapping),
      list,
    ),
  );
  drawList();
  list.scrollTop = scrollTop;
}

function drawList() {
  const all = extra("candidates");
  list.inert = !all;
  if (!all) return fill(count, "Weighing the candidates beside the card…");
  const rows = sorted(all.filter(matches));
  const columns = COLUMNS.filter(({ key }) => all.some((row) => row[key] != null));
  const substitute = all.find((row) => row.name === view.swap?.name);
  const line = (row) =>
    element(
      "tr",
      {},
      columns.map(({ text, cell, key }) =>
        element(
          "td",
          { class: text ? key : "number" },
          cell(row),
          key === "label" &&
            row.name === substitute?.substitute &&
            element("span", { class: "tag in" }, "Best substitute ", change(-substitute.swap_cost, 4)),
        ),
      ),
      element("td", { class: "number" }, action(row)),
    );
  fill(
    count,
    rows.length === all.length
      ? `${fixed(all.length, 0)} candidates`
      : `${fixed(rows.length, 0)} of ${fixed(all.length, 0)} candidates`,
  );
  fill(
    list,
    element(
      "table",
      { id: "candidates" },
      element("thead", {}, element("tr", {}, columns.map(heading), element("th"))),
      element("tbody", {}, rows.slice(0, view.shown).map(line)),
    ),
    rows.length > view.shown &&
      element(
        "div",
        { class: "under" },
        button("Show more", () => update({ shown: view.shown + 4 * PAGE })),
      ),
  );
  if (document.activeElement === document.body) keyed(list, waitingFocus)?.focus({ preventScroll: true });
  waitingFocus = null;
}

function matches(row) {
  if (view.swap && (inCard(row) || row.barred)) return false;
  const text = `${row.name} ${row.label} ${decision(row)}`.toLowerCase();
  return view.search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

// Blanks come last either way.
function sorted(rows) {
  const { key, rising } = view;
  if (!key) return rows;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = (a, b) => (typeof a === "string" ? compare(a, b) : a - b) * (rising ? 1 : -1);
  const value = key === "decision" ? decision : (row) => row[key];
  return rows.sort((a, b) => (value(a) == null) - (value(b) == null) || order(value(a), value(b)));
}

function heading({ key, title, text, help }) {
  const sort = () => update({ key, rising: view.key === key ? !view.rising : Boolean(text), shown: PAGE });
  return element(
    "th",
    {
      class: !text && "number",
      title: help,
      "aria-sort": view.key === key && (view.rising ? "ascending" : "descending"),
    },
    button(title, sort),
  );
}

function action({ name, label, barred, decision }) {
  if (barred) return null;
  const named = (verb) => ({ "aria-label": `${verb} ${label}`, "data-key": `act ${name}` });
  if (decision === "selected") return button("Drop", () => edit("features", { drop: name }), named("Drop"));
  if (!view.swap) return button("Add", () => edit("features", { add: name }), named("Add"));
  const swap = async () => {
    if (await edit("features", { add: name, drop: view.swap.name })) location.hash = link("bins", name);
  };
  return button("Swap in", swap, named("Swap in"));
}
