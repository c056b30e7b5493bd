// One feature's final bins as a table, with the controls that move cuts and categories and place the other bins.

import { changeCut, ordinaryFirst } from "./bin_charts.js";
import {
  button,
  change,
  choice,
  element,
  fixed,
  form,
  numberCell,
  numberHeading,
  percent,
  sentence,
  shortened,
} from "./elements.js";
import { edit, page } from "./server.js";

const CHIPS = 16;
const TREATMENTS = [
  [null, "As fitted"],
  ["neutral", "Neutral points"],
  ["worst", "Worst points"],
  ["own", "Its own rows"],
];
let dragged = null;

// `chooser` switches between the final bins and the `fine` ones.
export function binTable(feature, samples, fine, chooser) {
  const grouping = feature.in_card && feature.kind === "categorical";
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      element("th", { rowspan: 2 }, chooser),
      feature.in_card && [element("th", { rowspan: 2 }), numberHeading("Points", { rowspan: 2 })],
      samples.map((sample) =>
        element(
          "th",
          { colspan: 3, class: `sample ${sample}` },
          sentence(sample),
          !fine && element("small", {}, ` IV ${fixed(feature.iv[sample], 3)}`),
        ),
      ),
    ),
    element(
      "tr",
      {},
      samples.map(() => ["Rows", "Bad rate", "WOE"].map((text) => numberHeading(text))),
    ),
  );
  const figures = (bin) =>
    samples
      .map((sample) => bin.in[sample])
      .map((each) => [
        numberCell(fixed(each.rows, 0)),
        numberCell(percent(each.bad_rate)),
        numberCell(fixed(each.woe, 2)),
      ]);
  const fineRow = (row, place) =>
    element(
      "tr",
      { class: `ordinary ${row.bin === feature.fine[place - 1]?.bin ? "" : "first"}` },
      element("td", { class: "name" }, row.label),
      feature.in_card && [
        element("td"),
        points(
          feature,
          feature.bins.find((bin) => bin.code === row.bin),
        ),
      ],
      figures(row),
    );
  const finalRow = (bin) => {
    const takes = grouping && bin.role === "ordinary";
    return element(
      "tr",
      { class: bin.role, ...(takes && dropTarget(feature, bin.code)) },
      element("td", { class: "name" }, takes ? chips(feature, bin) : bin.label),
      feature.in_card && [element("td", { class: "control" }, control(feature, bin)), points(feature, bin)],
      figures(bin),
    );
  };
  const bins = ordinaryFirst(feature.bins).filter(
    (bin) => feature.in_card || samples.some((sample) => bin.in[sample].rows),
  );
  const rows = fine
    ? [feature.fine.map(fineRow), bins.filter((bin) => bin.role !== "ordinary").map(finalRow)]
    : bins.map(finalRow);
  const last =
    feature.in_card &&
    element(
      "div",
      { class: "under", ...(grouping && dropTarget(feature, null)) },
      grouping ? moveForm(feature) : addForm(feature),
    );
  return [element("table", { id: "bins" }, head, element("tbody", {}, rows)), last];
}

function points(feature, bin) {
  const before = page.card.characteristics
    .find((item) => item.name === feature.name)
    .bins.find((each) => each.label === bin.label)?.before;
  return element(
    "td",
    { class: "number points" },
    change(bin.points - (before ?? bin.points), 0),
    " ",
    fixed(bin.points, 0),
  );
}

const ordinary = (feature) => feature.bins.filter((bin) => bin.role === "ordinary");

function control(feature, bin) {
  if (bin.role === "unseen") return null;
  if (bin.role !== "ordinary") return placement(feature, bin);
  if (feature.kind === "numeric") return cutControl(feature, ordinary(feature).indexOf(bin) - 1);
  const others = ordinary(feature)
    .filter((other) => other !== bin)
    .map((other) => [other.code, shortened(other.label, 60)]);
  const merge = (into) =>
    edit("merge", () => ({ feature: feature.name, bin: codeNow(feature, bin.code), into: codeNow(feature, into) }));
  return (
    others.length > 0 &&
    choice(`Merge bin ${ordinary(feature).indexOf(bin) + 1}`, [[null, "Merge with…"], ...others], null, merge)
  );
}

function cutControl({ name, cuts }, place) {
  if (place < 0) return null;
  const label = `Value of cut ${place + 1}`;
  const onchange = ({ target }) => target.reportValidity() && changeCut(name, cuts[place], target.valueAsNumber);
  const remove = `Remove cut ${place + 1}`;
  return element(
    "span",
    { class: "row" },
    "from",
    element("input", {
      type: "number",
      step: "any",
      required: true,
      value: cuts[place],
      "aria-label": label,
      "data-key": label,
      onchange,
    }),
    button("×", () => changeCut(name, cuts[place], null), {
      class: "quiet",
      title: remove,
      "aria-label": remove,
      "data-key": remove,
    }),
  );
}

function placement(feature, bin) {
  const partners = feature.bins.filter((other) => other !== bin && other.value !== null);
  const options = [
    ...TREATMENTS,
    ...partners.map((other) => [{ with: other.value }, `With ${shortened(other.label, 60)}`]),
  ];
  if (typeof bin.treatment === "number") options.push([bin.treatment, `${bin.treatment} points`]);
  const partner = partners.findIndex((other) => other.code === bin.partner);
  const chosen = partner < 0 ? bin.treatment : options[TREATMENTS.length + partner][0];
  return choice(`Place ${bin.label}`, options, chosen, (treatment) =>
    edit("place", { feature: feature.name, special: bin.special, treatment }),
  );
}

const move = (feature, level, into) =>
  edit("move", () => ({ feature: feature.name, level, into: into === null ? null : codeNow(feature, into) }));

// An edit may wait behind another that numbers the bins anew, so a bin that was drawn is found again by its categories.
function codeNow(drawn, code) {
  const { levels } = drawn.bins.find((bin) => bin.code === code);
  const now = ordinary(page.card.feature).find((bin) => levels.every((level) => bin.levels?.includes(level)));
  if (!now) throw new Error("The last edit changed that bin. Try again.");
  return now.code;
}

function chips(feature, bin) {
  const shown = feature.fine.filter((row) => row.bin === bin.code).slice(0, CHIPS);
  const codes = ordinary(feature).map((each) => each.code);
  const chip = ({ level, label }) =>
    element(
      "span",
      {
        class: "chip",
        draggable: "true",
        tabindex: 0,
        "data-key": `level ${level}`,
        title: `${level}: drag it to another bin, or press ↑ or ↓`,
        ondragstart: (event) => {
          dragged = { level, from: bin.code };
          event.dataTransfer.setData("text/plain", level);
        },
        ondragend: () => (dragged = null),
        onkeydown: (event) => {
          const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
          if (!step) return;
          event.preventDefault();
          const into = codes[codes.indexOf(bin.code) + step] ?? null;
          if (into !== null || bin.levels.length > 1) move(feature, level, into);
        },
      },
      label,
    );
  const more = bin.levels.length - shown.length;
  return element(
    "div",
    { class: "chips" },
    shown.map(chip),
    more > 0 && element("small", {}, `${shown.length ? "and " : ""}${fixed(more, 0)} more`),
  );
}

function dropTarget(feature, into) {
  const takes = () => dragged && dragged.from !== into;
  return {
    ondragover: (event) => {
      if (!takes()) return;
      event.preventDefault();
      event.currentTarget.classList.add("over");
    },
    ondragleave: (event) => event.currentTarget.classList.remove("over"),
    ondrop: (event) => {
      event.preventDefault();
      if (takes()) move(feature, dragged.level, into);
    },
  };
}

function addForm({ name }) {
  const input = element("input", { type: "number", step: "any", required: true, "data-key": "new cut" });
  return form(
    () => changeCut(name, null, input.valueAsNumber),
    element("label", { class: "row" }, "Add a cut at", input),
    element("button", { "data-key": "add cut" }, "Add"),
    element(
      "small",
      {},
      "On the chart: drag a cut or press ← →; double-click or Delete removes it; a click on the strip adds one.",
    ),
  );
}

// Any category can be typed here, also one of those too rare for a chip.
function moveForm(feature) {
  const labels = new Map(feature.fine.map((row) => [row.level, row.label]));
  const input = element("input", { list: "levels", required: true, "data-key": "category" });
  const known = element(
    "datalist",
    { id: "levels" },
    [...labels].map(([value, label]) => element("option", { value }, label)),
  );
  const bins = [[null, "a bin of its own"], ...ordinary(feature).map((bin) => [bin.code, shortened(bin.label, 60)])];
  const target = choice("Bin to move to", bins, null, () => {});
  return form(
    () => move(feature, input.value, bins[target.selectedIndex][0]),
    element("label", { class: "row" }, "Move category", input),
    known,
    "to",
    target,
    element("button", { "data-key": "move" }, "Move"),
    element("small", {}, "Or drag it to a bin, or here for its own; or press ↑ ↓."),
  );
}
