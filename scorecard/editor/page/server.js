// The page's link to the server, which holds the card and its history. The page itself keeps only where it is.

const token = new URLSearchParams(location.search).get("token");
const STALE = 409;
let queue = Promise.resolve();
let waiting = 0;

export const page = { card: null, problem: null, draw: () => {} };

export function place() {
  const hash = new URLSearchParams(location.hash.slice(1));
  return { screen: hash.get("screen") ?? "bins", feature: hash.get("feature") ?? page.card?.feature.name ?? "" };
}

export const link = (screen, feature = place().feature) => `#${new URLSearchParams({ screen, feature })}`;

export async function request(path, body, feature = place().feature) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}?${new URLSearchParams({ token, feature })}`, options).catch(() => {
    throw new Error("The editor has stopped. Start it again with scorecard edit.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

// Drawing replaces the controls, so it waits for a click or a drag to end. An open list of options never reports that.
let released = null;
addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || event.target.closest("select")) return;
  released = new Promise((resolve) => {
    for (const ending of ["pointerup", "pointercancel", "keydown"])
      addEventListener(ending, () => setTimeout(resolve), { once: true });
  });
});

// Requests go one at a time and in order. `body` may be a function, to be worked out when its turn comes.
export function send(path, body) {
  const { feature } = place();
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue.then(async () => {
    try {
      const content = typeof body === "function" ? body() : body;
      page.card = await request(path, content && { ...content, version: page.card.version }, feature);
      page.problem = null;
    } catch (error) {
      page.problem = error.message;
      if (error.status === STALE) page.card = await request("card").catch(() => page.card);
    }
    await released;
    try {
      page.draw();
    } catch (error) {
      reportError(error); // and the queue goes on, so that the edits can still be saved
    }
    document.body.setAttribute("aria-busy", --waiting > 0);
    return !page.problem;
  });
  return queue;
}

// `details` may be a function too.
export const edit = (action, details) =>
  send("edit", () => ({ edit: { action, ...(typeof details === "function" ? details() : details) } }));

// What is slow to work out is asked for only by the screens that show it, and once for each card.
const extras = new Map();

export function extra(path) {
  const { version } = page.card;
  if (extras.get(path)?.version !== version) {
    const entry = { version, content: null };
    extras.set(path, entry);
    request(path)
      .then(
        (content) => (entry.content = content),
        (error) => (page.problem = error.message),
      )
      .then(() => released)
      .then(() => page.draw());
  }
  return extras.get(path).content;
}
