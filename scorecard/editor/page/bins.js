// The Bins screen: the card's characteristics, and one feature to edit.

import { MEASURES, fineChart, plotFine, plotPeriods } from "./bin_charts.js";
import { binTable } from "./bin_table.js";
import { startSwap } from "./candidates.js";
import { COLOURS, chartNode, legend } from "./charts.js";
import { bar, button, choice, element, fill, sentence } from "./elements.js";
import { edit, link, page, send } from "./server.js";

const TRENDS = [
  ["auto", "Automatic"],
  ["ascending", "Risk rises"],
  ["descending", "Risk falls"],
  ["monotone", "No turn"],
  ["peak", "Peak"],
  ["valley", "Valley"],
  ["none", "Any shape"],
];
const view = { byPeriod: false, fine: false, period: null, measure: "bad_rate" };
const PERIODS_AT_A_GLANCE = 12;

export function drawBins(screen) {
  const { feature, samples } = page.card;
  const lengths = Object.keys(feature.periods);
  const period =
    view.period ?? lengths.find((key) => feature.periods[key].length <= PERIODS_AT_A_GLANCE) ?? lengths.at(-1);
  const byPeriod = view.byPeriod && lengths.length > 0;
  const measures = Object.keys(MEASURES).filter((key) => byPeriod || key !== "share");
  const measure = measures.includes(view.measure) ? view.measure : measures[0];
  const chart = byPeriod
    ? element("div", { class: "plot" }, chartNode("periods", `The bins of ${feature.label} by period`))
    : fineChart(feature);
  const key = byPeriod
    ? choice(
        "Period",
        lengths.map((each) => [each, sentence(each)]),
        period,
        (value) => show({ period: value }),
      )
    : legend(samples.map((sample) => [sentence(sample), COLOURS[sample]]));
  const caption = byPeriod
    ? "All samples; gaps are under 20 rows"
    : feature.in_part
      ? "Dots: the commonest categories"
      : "Dots: fine bins";
  const tables = [
    [false, feature.in_card ? "Final bins" : "Screening bins"],
    [true, "Fine bins"],
  ];
  fill(
    screen,
    sidebar(feature),
    element(
      "div",
      { class: "work", "data-scroll": `work ${feature.name}` },
      heading(feature),
      element(
        "section",
        { class: "panel chart-panel" },
        element(
          "div",
          { class: "row tools" },
          lengths.length > 0 &&
            toggle("byPeriod", byPeriod, [
              [false, "By value"],
              [true, "By period"],
            ]),
          toggle(
            "measure",
            measure,
            measures.map((key) => [key, MEASURES[key][0]]),
          ),
          key,
          element("small", { class: "grow" }, caption),
          feature.in_card && binning(feature),
        ),
        chart,
      ),
      element("section", { class: "panel" }, binTable(feature, samples, view.fine, toggle("fine", view.fine, tables))),
    ),
  );
  if (byPeriod) plotPeriods(feature, feature.periods[period], measure);
  else plotFine(feature, samples, measure);
}

function show(changes) {
  Object.assign(view, changes);
  page.draw();
}

function toggle(key, chosen, options) {
  return element(
    "span",
    { class: "toggle" },
    options.map(([value, text]) =>
      button(text, () => show({ [key]: value }), { "aria-pressed": `${value === chosen}` }),
    ),
  );
}

function sidebar(feature) {
  const { characteristics } = page.card;
  const widest = Math.max(1, ...characteristics.map((item) => item.range));
  const entry = ({ name, label, range }) =>
    element(
      "a",
      {
        href: link("bins", name),
        title: label,
        "aria-current": name === feature.name && "true",
        "data-key": `open ${name}`,
      },
      element("span", { class: "grow" }, label),
      bar(range / widest),
      element("small", {}, `${range}`),
    );
  return element(
    "aside",
    { class: "panel", "data-scroll": "characteristics" },
    element("h2", {}, element("span", { class: "grow" }, `In the card (${characteristics.length})`), "Points range"),
    characteristics.map(entry),
    element("a", { class: "add", href: link("candidates") }, "+ Add from the candidates"),
  );
}

function heading(feature) {
  const { name, label } = feature;
  const title = element("h2", { class: "grow", title: name }, label, label !== name && element("small", {}, name));
  if (feature.barred)
    return [
      element("div", { class: "row" }, title),
      element("p", { class: "notice" }, `It can't be in the card. ${feature.barred}`),
    ];
  const reason = reasonField(name, feature.why ?? "");
  const actions = feature.in_card
    ? [
        button("Swap…", () => startSwap(feature)),
        button("Drop", () => edit("features", { drop: name }), { "data-key": "in or out" }),
      ]
    : [
        element("span", { class: "tag" }, "Not in the card"),
        button("Add to the card", () => edit("features", { add: name }), { class: "primary", "data-key": "in or out" }),
      ];
  return element("div", { class: "row" }, title, reason, actions);
}

// A refit may end while a reason is being typed, and must not wipe it.
let typing = null;

function reasonField(name, why) {
  const commit = () => {
    if (typing) send("reason", typing);
    typing = null;
  };
  return element("input", {
    class: "reason",
    value: typing?.name === name ? typing.why : why,
    placeholder: "Reason for your edits, for the report",
    "aria-label": "Reason",
    "data-key": "reason",
    onchange: commit,
    onblur: commit,
    oninput: ({ target }) => (typing = { name, why: target.value }),
  });
}

function binning({ name, kind, trend }) {
  return [
    kind === "numeric" &&
      element(
        "label",
        { class: "row" },
        "Trend",
        choice("Trend", TRENDS, trend, (value) => edit("trend", { feature: name, trend: value })),
      ),
    button("Find bins afresh", () => edit("rebin", { feature: name })),
  ];
}
