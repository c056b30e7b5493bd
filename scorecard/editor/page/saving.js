// The Save dialog: the analyst's reasons, and the lines of the config that will change.

import { button, element, fill } from "./elements.js";
import { page, request, send } from "./server.js";

const dialog = document.getElementById("dialog");
const LINES = { "+": "added", "-": "removed", "@": "gap" };

export async function openSave() {
  document.activeElement.blur(); // a reason that is still being typed counts too
  if (!(await send("card")) || !page.card.unsaved) return;
  const { reasons, lines } = await request("unsaved");
  const preview = element("pre", { tabindex: 0, "aria-label": "Changes to the config" }, shown(lines));
  const problem = element("p", { class: "notice problem", role: "alert", hidden: true });
  const reason = ({ name, label, why }) => {
    const onchange = async ({ target }) => {
      if (await send("reason", { name, why: target.value })) fill(preview, shown((await request("unsaved")).lines));
    };
    return element(
      "label",
      {},
      element("span", {}, label),
      element("input", { value: why ?? "", placeholder: "Why did you change it?", onchange }),
    );
  };
  const save = async () => {
    if (await send("save", {})) dialog.close();
    else Object.assign(problem, { hidden: false, textContent: page.problem });
  };
  fill(
    dialog,
    element("h2", { id: "dialog-title" }, `Save to ${page.card.file}`),
    reasons.length > 0 && [
      element(
        "p",
        { class: "faint" },
        "Your reasons go in the config, and those for features from there into the report.",
      ),
      element("div", { class: "reasons" }, reasons.map(reason)),
    ],
    preview,
    problem,
    element(
      "div",
      { class: "row" },
      button("Download the edited config", download),
      element("span", { class: "grow" }),
      button("Cancel", () => dialog.close()),
      button("Save the config", save, { class: "primary" }),
    ),
  );
  dialog.showModal();
}

const shown = (lines) =>
  lines.slice(1).map((line) => element("div", { class: LINES[line[0]] }, line[0] === "@" ? "⋯" : line));

async function download() {
  const href = URL.createObjectURL(new Blob([(await request("unsaved")).text], { type: "text/yaml" }));
  element("a", { href, download: `edited-${page.card.file}` }).click();
}
