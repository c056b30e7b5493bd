// The Cut-off screen: the scores, and what each cut-off would approve.

import { COLOURS, axis, chartNode, legend, plot } from "./charts.js";
import { element, fill, fixed, form, percent } from "./elements.js";
import { handle } from "./handles.js";
import { edit, extra, page } from "./server.js";

const BARS = 60;
const KEY = [
  ["Good", COLOURS.pale],
  ["Bad", COLOURS.paleBad],
  ["Approval rate", COLOURS.training],
  ["Bad rate among approved", COLOURS.bad],
];

export function drawCutoff(screen) {
  const found = extra("cutoffs");
  if (!found) return; // what is on screen stays for the moment that this takes
  const { cutoff, side } = page.card;
  const used = found.scores.filter((_, place) => found.good[place] + found.bad[place] > 0);
  const [low, high] = [Math.min(used[0], cutoff), Math.max(used.at(-1) + 1, cutoff)];
  const rows = found.rows.filter((row) => row.cutoff >= low && row.cutoff <= high);
  const input = element("input", {
    type: "number",
    required: true,
    "aria-label": "Lowest score approved",
    "data-key": "cut-off value",
  });
  const effect = element("div", { class: "row effect" });
  const move = (value) => edit("cutoff", { cutoff: value });
  const preview = (value) => {
    const row = rows[value - low];
    const figure = (title, text) => element("span", {}, `${title} `, element("b", {}, text || "none"));
    input.value = value;
    fill(
      effect,
      figure("Approved", percent(row.approval_rate)),
      figure("Bad rate among them", percent(row.approved_bad_rate)),
      figure("PD at the cut-off", percent(row.pd)),
      figure("Expected cost", fixed(row.cost, 3)),
    );
  };
  const line = handle({
    label: "Cut-off",
    stop: cutoff - low,
    least: 0,
    most: high - low,
    width: high - low,
    value: (stop) => low + stop,
    onmove: move,
    onpreview: preview,
  });
  fill(
    screen,
    element(
      "div",
      { class: "work" },
      element(
        "div",
        { class: "row" },
        element(
          "h2",
          { class: "grow" },
          "Cut-off",
          element("small", {}, `On the ${side} rows. Drag the line, or use ← →, Page Up and Page Down.`),
        ),
        form(
          () => move(input.valueAsNumber),
          "Approve scores from",
          input,
          element("button", { "data-key": "set cut-off" }, "Set"),
        ),
      ),
      element(
        "section",
        { class: "panel chart-panel tall" },
        element("div", { class: "row tools" }, effect, element("span", { class: "grow" }), legend(KEY)),
        element(
          "div",
          { class: "plot" },
          chartNode("scores", "Goods and bads by score, with the approval rate and the bad rate at each cut-off"),
          element("div", { class: "layer" }, line),
        ),
      ),
    ),
  );
  plotScores(found, rows, low, high);
}

function plotScores({ scores, good, bad }, rows, low, high) {
  const xbins = { start: low, size: Math.ceil((high - low) / BARS) };
  const bars = (name, y, color) => ({
    type: "histogram",
    histfunc: "sum",
    name,
    x: scores,
    y,
    xbins,
    marker: { color },
    hoverinfo: "skip",
  });
  const curve = (name, key, color) => ({
    name,
    x: rows.map((row) => row.cutoff),
    y: rows.map((row) => row[key]),
    yaxis: "y2",
    mode: "lines",
    line: { color, width: 2.5 },
    hovertemplate: "%{y:.1%} at %{x}",
  });
  const traces = [
    bars("Bad", bad, COLOURS.paleBad),
    bars("Good", good, COLOURS.pale),
    curve("Approval rate", "approval_rate", COLOURS.training),
    curve("Bad rate among approved", "approved_bad_rate", COLOURS.bad),
  ];
  plot("scores", traces, {
    barmode: "stack",
    bargap: 0.08,
    hoverlabel: { namelength: -1 },
    xaxis: axis("", { range: [low, high], showgrid: false, ticks: "outside", tickcolor: "#C6CCD6" }),
    yaxis: axis("Rows", { side: "right", showgrid: false }),
    yaxis2: axis("Rate at each cut-off", {
      overlaying: "y",
      side: "left",
      tickmode: "auto",
      tickformat: ".0%",
      range: [0, 1.02],
    }),
  });
}
