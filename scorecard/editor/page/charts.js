// What the charts share. Plotly reads a little markup in its text, so users' text goes through `plain`.

import { element } from "./elements.js";

export const COLOURS = {
  training: "#1F3864",
  test: "#D98E04",
  "out-of-time": "#2E8B57",
  pale: "#C9D9EE",
  bad: "#C0392B",
  paleBad: "#E8B1AA",
};
export const SERIES = [
  "#1F3864",
  "#2F6DB5",
  "#2E8B57",
  "#D98E04",
  "#C0392B",
  "#7D4FA3",
  "#1A9BA8",
  "#8C6239",
  "#D16BA5",
  "#6B7280",
];
export const MARGIN = { l: 56, r: 56, t: 30, b: 32 }; // page.css lays the handles over a chart by these
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
export const axis = (title, more) => ({
  title: { text: title, standoff: 6 },
  fixedrange: true,
  zeroline: false,
  gridcolor: "#EDF0F4",
  ...more,
});

// In the toolbar, where it costs the chart no height. `entries` are pairs of a text and its colour.
export const legend = (entries) =>
  element(
    "small",
    { class: "row legend" },
    entries.map(([text, colour]) => element("span", {}, element("i", { style: `background: ${colour}` }), text)),
  );

const nodes = new Map();

// A chart keeps its node from one drawing to the next, which is much quicker than a new one.
export function chartNode(name, description) {
  if (!nodes.has(name))
    nodes.set(name, Object.assign(document.createElement("div"), { id: name, className: "chart", role: "img" }));
  nodes.get(name).ariaLabel = description;
  return nodes.get(name);
}

export function plot(name, traces, layout) {
  const node = nodes.get(name);
  const shared = {
    width: node.clientWidth,
    height: node.clientHeight,
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#4B5563" },
    margin: { ...MARGIN },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: "#C6CCD6", font: { color: "#1B2433" } },
    dragmode: false,
  };
  Plotly.react(node, traces, { ...shared, ...layout }, { displayModeBar: false, showTips: false });
}
