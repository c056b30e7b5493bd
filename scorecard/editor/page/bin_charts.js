// One feature's charts: its fine bins under the final ones, with the cuts to move; and the final bins by period.

import { COLOURS, MARGIN, SERIES, axis, chartNode, plain, plot } from "./charts.js";
import { element, fixed, percent, sentence, shortened } from "./elements.js";
import { handle, stopAt } from "./handles.js";
import { edit } from "./server.js";

// In letters. With less room than this, a long name would be cut down to nothing.
const ROOM_FOR_WORDS = 8;

export const MEASURES = { bad_rate: ["Bad rate", ".0%"], woe: ["WOE", ".1f"], share: ["Share", ".0%"] };

export const ordinaryFirst = (bins) => bins.toSorted((a, b) => (b.role === "ordinary") - (a.role === "ordinary"));

// `from` and `to` are cuts, or null to add or remove one.
export function changeCut(feature, from, to) {
  const listed = (cut) => (cut === null ? [] : [cut]);
  return edit("cuts", { feature, remove: listed(from), add: listed(to) });
}

export function fineChart(feature) {
  const chart = chartNode("fine", `The fine and final bins of ${feature.label}`);
  return element("div", { class: "plot" }, chart, feature.in_card && feature.kind === "numeric" && cutLayer(feature));
}

// Stop n is the edge after the nth fine bin.
function cutLayer({ name, cuts, fine_cuts: edges }) {
  const width = edges.length + 1;
  const stops = cuts.map((cut) => edges.indexOf(cut) + 1);
  const value = (stop) => edges[stop - 1];
  const handles = stops.map((stop, place) =>
    handle({
      label: `Cut ${place + 1}`,
      stop,
      width,
      value,
      least: (stops[place - 1] ?? 0) + 1,
      most: (stops[place + 1] ?? width) - 1,
      onmove: (to, from) => changeCut(name, from, to),
      onremove: (from) => changeCut(name, from, null),
    }),
  );
  const ghost = element("div", { class: "handle ghost", hidden: true }, element("span"));
  const strip = element("div", { class: "strip", title: "Click to add a cut" });
  const free = (event) => {
    const stop = stopAt(event, strip, width);
    return stop > 0 && stop < width && !stops.includes(stop) ? stop : null;
  };
  strip.onpointermove = (event) => {
    const stop = free(event);
    ghost.hidden = !stop;
    ghost.style.left = `${(100 * stop) / width}%`;
    ghost.firstChild.textContent = `+ ${value(stop)}`;
  };
  strip.onpointerleave = () => (ghost.hidden = true);
  strip.onclick = (event) => free(event) && changeCut(name, null, value(free(event)));
  return element("div", { class: "layer" }, strip, ghost, handles);
}

const described = (label, sample, figures) =>
  `<b>${plain(shortened(label, 60))}</b><br>${sentence(sample)}: ${fixed(figures.rows, 0)} rows, ${fixed(figures.bads, 0)} bad` +
  (figures.rows ? `<br>Bad rate ${percent(figures.bad_rate)}, WOE ${fixed(figures.woe, 2)}` : "");

export function plotFine(feature, samples, measure) {
  const { fine, kind } = feature;
  const x = fine.map((_, place) => place + 0.5);
  const spans = feature.bins
    .map((bin) => ({
      bin,
      start: fine.findIndex((row) => row.bin === bin.code),
      end: fine.findLastIndex((row) => row.bin === bin.code) + 1,
    }))
    .filter(({ start }) => start >= 0);
  const hover = (sample) => ({
    hoverinfo: "text",
    hovertext: fine.map((row) => described(row.label, sample, row.in[sample])),
  });
  const rows = {
    type: "bar",
    x,
    y: fine.map((row) => row.in.training.rows),
    marker: { color: COLOURS.pale },
    ...hover("training"),
  };
  const rates = samples.flatMap((sample) => {
    const shared = { yaxis: "y2" };
    const y = spans.flatMap(({ bin }) => [bin.in[sample][measure], bin.in[sample][measure], null]);
    return [
      {
        ...shared,
        mode: "lines",
        x: spans.flatMap(({ start, end }) => [start + 0.05, end - 0.05, null]),
        y,
        hoverinfo: "skip",
        line: { color: COLOURS[sample], width: sample === "training" ? 3 : 2 },
      },
      {
        ...shared,
        mode: "markers",
        x,
        y: fine.map((row) => row.in[sample][measure]),
        ...hover(sample),
        marker: {
          color: COLOURS[sample],
          size: fine.map((row) => (row.in[sample].thin ? 4 : 7)),
          opacity: 0.6,
          line: { width: 0 },
        },
      },
    ];
  });
  const shapes = spans
    .filter((_, place) => place % 2)
    .map(({ start, end }) => ({
      type: "rect",
      x0: start,
      x1: end,
      yref: "paper",
      y0: 0,
      y1: 1,
      fillcolor: "#1F38640D",
      line: { width: 0 },
      layer: "below",
    }));
  const annotations = spans
    .filter(({ bin }) => bin.points !== null)
    .map(({ bin, start, end }) => ({
      x: (start + end) / 2,
      yref: "paper",
      y: 1,
      yanchor: "top",
      showarrow: false,
      font: { color: COLOURS.training, size: 12 },
      text: `<b>${fixed(bin.points, 0)}</b>${end - start > fine.length / 12 ? " points" : ""}`,
    }));
  const [title, tickformat] = MEASURES[measure];
  // The scale is that of the final bins and the well-filled fine ones. A few rows can have any bad rate.
  const scaled = samples.flatMap((sample) => [
    ...spans.map(({ bin }) => bin.in[sample]),
    ...fine.map((row) => row.in[sample]).filter((each) => !each.thin),
  ]);
  const values = scaled.map((each) => each[measure] ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const room = high - low || 1;
  plot("fine", [rows, ...rates], {
    shapes,
    annotations,
    bargap: 0.12,
    xaxis: axis("", {
      range: [0, fine.length],
      showgrid: false,
      ...ticks(feature, x),
      automargin: kind === "numeric" ? false : "bottom",
    }),
    yaxis: axis("Training rows", {
      side: "right",
      showgrid: false,
      tickformat: "~s",
      range: [0, 2 * Math.max(1, ...rows.y)],
      nticks: 5,
    }),
    yaxis2: axis(title, {
      overlaying: "y",
      side: "left",
      tickmode: "auto",
      tickformat: room < 0.08 ? ".1%" : tickformat,
      range: [low - 0.03 * room, high + 0.16 * room],
    }),
  });
}

function ticks({ kind, fine, fine_cuts: edges }, middles) {
  const width = document.getElementById("fine").clientWidth - MARGIN.l - MARGIN.r;
  if (kind === "categorical") {
    const letters = Math.floor(width / fine.length / 6.5);
    if (letters >= ROOM_FOR_WORDS)
      return { tickvals: middles, ticktext: fine.map((row) => wrapped(row.label, letters)), tickangle: 0 };
    if (fine.every((row) => row.label.length <= ROOM_FOR_WORDS))
      return { tickvals: middles, ticktext: fine.map((row) => plain(row.label)), tickangle: "auto" };
    return { tickvals: [fine.length / 2], ticktext: ["Point at a category for its name"], tickangle: 0 };
  }
  const every = Math.ceil((fine.length * (7 * Math.max(...edges.map((edge) => `${edge}`.length)) + 10)) / width);
  const shown = edges.map((_, place) => place).filter((place) => place % every === 0);
  return {
    tickvals: shown.map((place) => place + 1),
    ticktext: shown.map((place) => `${edges[place]}`),
    tickangle: 0,
    ticks: "outside",
    tickcolor: "#C6CCD6",
  };
}

function wrapped(text, letters) {
  const space = text.length > letters ? text.lastIndexOf(" ", letters) : -1;
  const lines = space > 0 ? [text.slice(0, space), text.slice(space + 1)] : [text];
  return lines.map((line) => plain(shortened(line, letters))).join("<br>");
}

export function plotPeriods(feature, periods, measure) {
  const x = periods.map((each) => each.period);
  const traces = ordinaryFirst(feature.bins)
    .filter((bin) => bin.in.training.rows)
    .map((bin, place) => {
      const figures = periods.map((each) => each.bins[bin.code]);
      return {
        x,
        y: figures.map((each) => (each.thin && measure !== "share" ? null : each[measure])),
        name: plain(shortened(bin.label, 32)),
        mode: "lines+markers",
        line: { color: SERIES[place % SERIES.length], width: 2, dash: bin.role === "ordinary" ? "solid" : "dot" },
        marker: { size: 5 },
        hoverinfo: "text",
        hovertext: figures.map((each, number) => described(bin.label, x[number], each)),
      };
    });
  const [title, tickformat] = MEASURES[measure];
  plot("periods", traces, {
    showlegend: true,
    legend: { x: 1.01, y: 1, maxheight: 1 },
    margin: { ...MARGIN, t: 8 },
    xaxis: axis("", { type: "category", showgrid: false, tickangle: 0, nticks: 13 }),
    yaxis: axis(title, { tickformat, rangemode: "tozero" }),
  });
}
