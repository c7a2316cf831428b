// Build elements. Strings always become text nodes, so nothing that a user wrote can become markup.

export const byId = (id) => document.getElementById(id);

/** Replace the children of `parent`. Lists are flattened, and false, null and "" are left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

export function element(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

export const paragraph = (className, ...children) => element("p", { className }, children);

export const button = (text, onclick, properties) =>
  element("button", { type: "button", onclick, ...properties }, text);

/** A row of controls. */
export const tools = (...children) => element("div", { className: "tools" }, children);

/** A section that can be folded away. */
export const details = (summary, open, ...children) =>
  element("details", { open }, element("summary", {}, summary), children);

/** The second click of a double click would land on whatever the first has put there, such as the next row's Delete. */
export function ignoreSecondClicks() {
  const ignore = (event) => {
    if (event.detail < 2 || !event.target.closest("button:not(.repeats)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}

export const options = (choices) => choices.map(([value, text]) => new Option(text, value));

/** A figure for a description list: its name above a large number. */
export const figure = (name, ...value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));

/** A table or a list that scrolls within its own frame, by keyboard too. */
export const scroller = (name, ...children) =>
  element("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: name }, children);

export const list = (className, items) =>
  element(
    "ul",
    { className },
    items.map((item) => element("li", {}, item)),
  );

/** Say something about the whole page, until it is dismissed. */
export function notify(text) {
  fill(byId("notice"), text && [text, button("Dismiss", () => notify())]);
}

/** Replace the children of `region`. If the focus was in it, it goes to the element with the same id. */
export function refill(region, ...children) {
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  fill(region, children);
  if (focused) (byId(focused) ?? region).focus({ preventScroll: true });
}

export function table(headings, rows) {
  const head = element(
    "tr",
    {},
    headings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  return element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
}

export function row(heading, cells, className = "") {
  const data = cells.map((cell) => element("td", {}, cell));
  return element("tr", { className }, element("th", { scope: "row" }, heading), data);
}

/** Fill `group` with radio buttons. Returns the function that marks the chosen one. */
export function radios(group, choices, onChoose) {
  const inputs = choices.map(([value]) =>
    element("input", { type: "radio", name: group.id, value, onchange: () => onChoose(value) }),
  );
  fill(
    group,
    inputs.map((input, at) => element("label", {}, input, choices[at][1])),
  );
  return (chosen, locked = false) => {
    for (const input of inputs) {
      input.checked = input.value === chosen;
      input.disabled = locked && !input.checked;
    }
  };
}

/** Call `onFile` with each file that is chosen in `input` or dropped on one of `zones`. */
export function acceptFiles(zones, input, onFile) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same file, once corrected, can be chosen again
    if (file) onFile(file);
  };
  for (const zone of zones) acceptDrops(zone, onFile);
}

function acceptDrops(zone, onFile) {
  zone.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dragging");
  };
  zone.ondragleave = () => zone.classList.remove("dragging");
  zone.ondrop = (event) => {
    zone.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    onFile(event.dataTransfer.files[0]);
  };
}
