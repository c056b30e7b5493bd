// The screens that only show: the card's points, its findings, and the edits so far.

import { bar, button, change, element, fill, fixed, numberCell, numberHeading, percent, sentence } from "./elements.js";
import { link, page, send } from "./server.js";

export function drawCard(screen) {
  const { characteristics } = page.card;
  const widest = Math.max(1, ...characteristics.map((item) => item.range));
  const panel = ({ name, label, bins }) => {
    const lowest = Math.min(...bins.map((bin) => bin.points));
    const line = (bin) =>
      element(
        "tr",
        {},
        element("td", { class: "name" }, bin.label),
        element("td", { class: "number faint" }, percent(bin.share)),
        element("td", {}, bar((bin.points - lowest) / widest)),
        element(
          "td",
          { class: "number points" },
          change(bin.points - (bin.before ?? bin.points), 0),
          " ",
          fixed(bin.points, 0),
        ),
      );
    const head = element(
      "tr",
      {},
      element("th", {}, element("a", { href: link("bins", name) }, label)),
      numberHeading("Share"),
      element("th"),
      numberHeading("Points"),
    );
    return element("div", { class: "panel" }, element("table", {}, head, bins.map(line)));
  };
  fill(
    screen,
    element(
      "div",
      { class: "scroll", "data-scroll": "card" },
      element("div", { class: "cards" }, characteristics.map(panel)),
    ),
  );
}

export function drawFindings(screen) {
  const line = (finding) =>
    element(
      "tr",
      {},
      element(
        "td",
        { class: "levels" },
        element("span", { class: `tag ${finding.level}` }, sentence(finding.level)),
        finding.new && element("span", { class: "tag in" }, "New"),
      ),
      element(
        "td",
        { class: "label" },
        finding.feature ? element("a", { href: link("bins", finding.feature) }, finding.label) : "The card",
      ),
      element("td", {}, finding.text, element("div", { class: "faint" }, finding.action)),
      element("td", { class: "faint" }, finding.code),
    );
  const table = element(
    "table",
    { id: "findings" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        ["Level", "About", "Finding", "Code"].map((text) => element("th", {}, text)),
      ),
    ),
    element("tbody", {}, page.card.findings.map(line)),
  );
  const note = "Findings that need cross-validation or an earlier run come only from scorecard run.";
  fill(
    screen,
    listing(
      "findings",
      page.card.findings.length ? table : element("p", { class: "under" }, "There are no findings."),
      note,
    ),
  );
}

export function drawEdits(screen) {
  const { steps, place, samples } = page.card;
  const line = ({ done, ginis }, number) =>
    element(
      "tr",
      { class: number > place && "faint", "aria-current": number === place && "true" },
      element("td", {}, done),
      samples.map((sample) =>
        numberCell(
          number > 0 && change(ginis[sample] - steps[number - 1].ginis[sample], 4),
          " ",
          fixed(ginis[sample], 4),
        ),
      ),
      numberCell(
        number === place
          ? element("span", { class: "tag in" }, "On screen")
          : button("Go here", () => send("history", { place: number }), { "data-key": `step ${number}` }),
      ),
    );
  const head = element(
    "tr",
    {},
    element("th", {}, "Edit"),
    samples.map((sample) => numberHeading(`${sentence(sample)} Gini`)),
    element("th"),
  );
  const note = "A small change in Gini may be chance, and choosing edits by the test Gini makes it flatter the card.";
  fill(
    screen,
    listing(
      "edits",
      element("table", { id: "edits" }, element("thead", {}, head), element("tbody", {}, steps.map(line))),
      note,
    ),
  );
}

const listing = (name, table, note) =>
  element(
    "section",
    { class: "panel column" },
    element("div", { class: "scroll", "data-scroll": name }, table),
    element("small", { class: "under" }, note),
  );
