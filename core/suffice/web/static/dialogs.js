// The settings, the history and the export.

import { $, count, element, post, request } from "./common.js";

for (const button of document.querySelectorAll("dialog .close")) button.onclick = () => button.closest("dialog").close();

export function openSettings(view, onSaved) {
  const form = $("#settings form");
  const { settings } = view;
  form.classes.value = view.classes.join("\n");
  form.goal.value = settings.max_error_rate ? "rate" : "costs";
  for (const name of ["label_cost", "error_cost"]) form[name].value = settings[name] ?? form[name].defaultValue;
  if (settings.max_error_rate) form.rate.value = +(100 * settings.max_error_rate).toPrecision(6);
  $("#settings .primary").textContent = view.needs_setup ? "Start labelling" : "Save";
  $("#settings .problem").textContent = "";
  form.onchange = () => {
    for (const part of form.querySelectorAll("[data-goal]")) part.hidden = part.dataset.goal !== form.goal.value;
  };
  form.onchange();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const classes = [...new Set(form.classes.value.split("\n").map((line) => line.trim()).filter(Boolean))];
      const price = (name) => (form[name].value === settings[name] ? settings[name] : amount(form[name].value));
      const goal = form.goal.value === "rate"
        ? { max_error_rate: amount(form.rate.value, 100) / 100 }
        : { label_cost: price("label_cost"), error_cost: price("error_cost") };
      $("#settings .primary").disabled = true;
      const saved = await post("settings", { classes, ...goal });
      $("#settings").close();
      onSaved(saved);
    } catch (error) {
      $("#settings .problem").textContent = error.message;
    } finally {
      $("#settings .primary").disabled = false;
    }
  };
  $("#settings").showModal();
}

function amount(text, below = Infinity) {
  const bare = text.replace(/[\s%€$£]/g, "");
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(bare)) throw new Error(`“${text}” could be read in two ways. Leave out the thousands sign.`);
  const number = Number(bare.replace(",", "."));
  if (number > 0 && number < below) return number;
  throw new Error(`“${text}” must be a number above 0${below < Infinity ? ` and below ${below}` : ""}.`);
}

export async function openHistory(onChange, before = null) {
  const { entries, more } = await post("history", { before });
  const items = entries.map((entry) => {
    const time = new Date(entry.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const state = entry.state === "current" ? "" : ` (${entry.state})`;
    const item = element(
      "li", { className: state ? "past" : "" },
      element("span", {}, element("b", {}, String(entry.label ?? "skipped")), state, element("time", {}, time)),
      element("small", {}, `${entry.id ? `Row ${entry.number}` : "No longer in the file"} · ${entry.preview ?? ""}`),
    );
    if (entry.id && !state) {
      const onclick = () => { $("#history").close(); onChange(entry); };
      item.append(element("button", { onclick, ariaLabel: `Change row ${entry.number}` }, "Change"));
    }
    return item;
  });
  if (before === null) $("#history ol").replaceChildren(...(items.length ? [] : [element("li", {}, "No answers yet.")]));
  $("#history ol").append(...items);
  $("#older").hidden = !more;
  $("#older").onclick = () => openHistory(onChange, entries.at(-1).event);
  if (!$("#history").open) $("#history").showModal();
}

export function openExport() {
  $("#export-state").textContent = "";
  $("#export").showModal();
}

for (const button of document.querySelectorAll("[data-format]")) {
  button.onclick = async () => {
    $("#export-state").textContent = "Labelling every row…";
    try {
      const response = await request("export", { format: button.dataset.format });
      const [name, guarded] = [decodeURIComponent(response.headers.get("X-Suffice-Name")), +response.headers.get("X-Suffice-Guarded")];
      element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
      const guard = guarded ? ` ${count(guarded)} cell(s) that a spreadsheet would run as a formula begin with an apostrophe.` : "";
      $("#export-state").textContent = `Downloaded ${name}.${guard}`;
    } catch (error) {
      $("#export-state").textContent = `Not exported. ${error.message}`;
    }
  };
}
