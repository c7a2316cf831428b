// The API key, for a service that needs one. It is kept for this tab only.

import { button, element, paragraph } from "./dom.js";

const ITEM = "mixstrength.key";

let key, asking;
try {
  key = sessionStorage.getItem(ITEM);
} catch {
  // Where storage is blocked, the key is asked for after each reload.
}

export const currentKey = () => key;

/** Resolves to whether there is a key to try in place of `refused`. Requests that wait together share one dialog. */
export async function anotherKey(refused) {
  if (key === refused) await (asking ??= ask(Boolean(refused)).finally(() => (asking = null)));
  return key !== refused;
}

async function ask(wasRefused) {
  const input = element("input", { type: "password", required: true, pattern: " *[!-~]+ *", autocomplete: "off" });
  const dialog = element("dialog", { ariaLabel: "This service needs a key" });
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", {}, dialog.ariaLabel),
    wasRefused && paragraph("error", "That key was refused."),
    element("label", {}, "API key", input),
    paragraph("hint", "Whoever runs the service has one for you. It is forgotten when you close this tab."),
    element(
      "div",
      { className: "tools" },
      element("button", { className: "primary", value: "use" }, "Use key"),
      button("Cancel", () => dialog.close()),
    ),
  );
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((closed) => (dialog.onclose = closed));
  dialog.remove();
  if (!dialog.returnValue) return;
  keepKey(input.value.trim());
}

export function keepKey(given) {
  key = given;
  try {
    if (key) sessionStorage.setItem(ITEM, key);
    else sessionStorage.removeItem(ITEM);
  } catch {
    // As above.
  }
}
