// The frame around every screen: tabs, undo and save, the card's figures, and what the last edit did.

import { drawBins } from "./bins.js";
import { drawCandidates, endSwap } from "./candidates.js";
import { drawCutoff } from "./cutoff.js";
import { button, change, element, fill, fixed, percent, sentence, signed } from "./elements.js";
import { openSave } from "./saving.js";
import { link, page, place, send } from "./server.js";
import { drawCard, drawEdits, drawFindings } from "./summaries.js";

const SCREENS = new Map([
  ["bins", drawBins],
  ["candidates", drawCandidates],
  ["card", drawCard],
  ["cut-off", drawCutoff],
  ["findings", drawFindings],
  ["edits", drawEdits],
]);
const part = (id) => document.getElementById(id);
const step = (by) => send("history", () => ({ place: page.card.place + by }));

page.draw = () => {
  drawStatus();
  if (!page.card) return;
  const screen = SCREENS.has(place().screen) ? place().screen : "bins";
  drawHeader(screen);
  drawFigures();
  SCREENS.get(screen)(part("screen"));
};

// These stay in the page, or a click on one would be lost to the drawing that leaving a field sets off.
const tabs = new Map([...SCREENS.keys()].map((name) => [name, element("a")]));
const undo = button("Undo", () => step(-1), { title: "Ctrl+Z" });
const redo = button("Redo", () => step(1), { title: "Ctrl+Shift+Z" });
const save = button("Save…", openSave, { class: "primary", title: "Ctrl+S" });
fill(part("tabs"), [...tabs.values()]);
fill(part("actions"), undo, redo, save);

function drawHeader(screen) {
  const { file, unsaved, place: current, steps, findings } = page.card;
  const counts = { findings: findings.filter((finding) => finding.level !== "note").length, edits: current };
  document.title = `${unsaved ? "• " : ""}${file} – Scorecard editor`;
  fill(part("file"), file, unsaved && element("span", { class: "tag" }, "Unsaved"));
  for (const [name, tab] of tabs) {
    Object.assign(tab, { href: link(name), ariaCurrent: name === screen ? "page" : null });
    fill(tab, sentence(name), counts[name] > 0 && element("span", { class: "count" }, `${counts[name]}`));
  }
  undo.disabled = current === 0;
  redo.disabled = current === steps.length - 1;
  save.disabled = !unsaved;
}

function drawFigures() {
  const { steps, place: current, samples, cutoff, approval_rate, approved_bad_rate, side: rows } = page.card;
  const figure = (title, value, ...more) =>
    element("div", {}, element("small", {}, title), element("b", {}, value), more);
  const gini = (sample) => {
    const [now, before, first] = [current, Math.max(current - 1, 0), 0].map((number) => steps[number].ginis[sample]);
    const title = `${sentence(sample)} Gini${current > 1 ? ` (${signed(now - first, 4)} in all)` : ""}`;
    return figure(
      title,
      fixed(now, 4),
      current > 0 && (change(now - before, 4) ?? element("span", { class: "faint" }, "no change")),
    );
  };
  fill(
    part("figures"),
    samples.map(gini),
    figure("Cut-off", `${cutoff}`),
    figure(`Approved, ${rows}`, percent(approval_rate)),
    figure("Bad rate among approved", percent(approved_bad_rate)),
  );
}

function drawStatus() {
  const status = part("status");
  status.className = page.problem ? "problem" : "";
  if (page.problem) return fill(status, page.problem);
  const { steps, place: current, findings, unsaved, file, freezing, side: rows } = page.card;
  const fresh = findings.filter((finding) => finding.new);
  const done = current
    ? `${steps[current].done}.`
    : "Each edit refits the whole card. Nothing is written until you save.";
  fill(
    status,
    element("span", {}, done, current > 0 && !unsaved && ` Saved; scorecard run ${file} gives this card.`),
    freezing &&
      Number(freezing[rows].toFixed(4)) !== 0 &&
      element(
        "span",
        { class: "faint" },
        `This first edit also froze all bins, which alone moves ${rows} Gini by ${signed(freezing[rows], 4)}.`,
      ),
    fresh
      .slice(0, 1)
      .map((finding) =>
        element(
          "a",
          { class: "finding grow", href: link("findings"), title: finding.text },
          element(
            "span",
            { class: `tag ${finding.level}` },
            fresh.length > 1 ? `${fresh.length} new findings` : "New finding",
          ),
          finding.label && `${finding.label}: `,
          finding.text,
        ),
      ),
  );
}

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || part("dialog").open) return;
  const key = event.key.toLowerCase();
  const typing = event.target.matches("input:not([type=number])");
  const target = key === "s" ? save : typing ? null : { z: event.shiftKey ? redo : undo, y: redo }[key];
  if (!target) return;
  event.preventDefault();
  if (target === save) openSave();
  else target.click();
});
addEventListener("hashchange", () => {
  if (place().screen !== "candidates") endSwap();
  send("card");
});
addEventListener("resize", () => page.draw());
// From the start the address names a feature, so that the page stays on one that is dropped or changes rank.
send("card").then(() => history.replaceState(null, "", link(place().screen)));
