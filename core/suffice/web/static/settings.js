// The dialog for the classes and the goals.

import { $, post } from "./common.js";

const COSTS = ["label_cost", "error_cost"];
const form = $("#settings form");

export function openSettings(view, onSaved) {
  const { settings } = view;
  // A job with no goal gets costs as a suggestion, which gives way if the person chooses an error rate.
  let suggested = Object.values(settings).every((value) => value === null);
  form.classes.value = view.classes.join("\n");
  form.are_numbers.checked = Boolean(view.tolerance);
  form.tolerance.value = view.tolerance ?? "";
  $("#choose-target").hidden = view.has_evidence; // answers of one kind mean nothing to the other
  form.by_costs.checked = suggested || settings.label_cost !== null;
  form.by_rate.checked = settings.max_error_rate !== null;
  for (const name of COSTS) form[name].value = settings[name] ?? form[name].defaultValue;
  form.rate.value = form.by_rate.checked ? +(100 * settings.max_error_rate).toPrecision(6) : form.rate.defaultValue;
  const opened = Object.fromEntries(["classes", "tolerance", "rate", ...COSTS].map((name) => [name, form[name].value]));
  $("#settings .primary").textContent = view.needs_setup ? "Start labelling" : "Save";
  $("#settings .problem").textContent = "";
  showGoals();
  form.onchange = ({ target }) => {
    if (suggested && target === form.by_rate) form.by_costs.checked = false;
    if (![form.classes, form.are_numbers, form.tolerance].includes(target)) suggested = false;
    showGoals();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      $("#settings .primary").disabled = true;
      const saved = await post("settings", changes(settings, opened));
      $("#settings").close();
      onSaved(saved);
    } catch (error) {
      $("#settings .problem").textContent = error.message;
      $("#settings .problem").scrollIntoView({ block: "nearest" });
    } finally {
      $("#settings .primary").disabled = false;
    }
  };
  $("#settings").showModal();
}

function showGoals() {
  for (const part of form.querySelectorAll("[data-target]")) {
    part.hidden = part.lastElementChild.disabled = (part.dataset.target === "numbers") !== form.are_numbers.checked;
  }
  for (const part of form.querySelectorAll("[data-goal]")) {
    part.hidden = !form[part.dataset.goal].checked;
    for (const input of part.querySelectorAll("input")) input.disabled = part.hidden;
  }
}

// Only what the person changed is sent, so that all else stays exactly as the job has it.
function changes(settings, opened) {
  if (!form.by_costs.checked && !form.by_rate.checked && settings.max_questions === null && settings.max_cost === null) throw new Error("Tick at least one answer to “When is it enough?”.");
  const edited = (field) => form[field].value !== opened[field];
  const changed = edited("classes") && !form.are_numbers.checked ? { classes: form.classes.value.split("\n") } : {};
  if (form.are_numbers.checked ? edited("tolerance") : opened.tolerance) changed.tolerance = form.are_numbers.checked ? form.tolerance.value : null;
  const take = (name, field, read) => {
    const [wanted, had] = [!form[field].disabled, settings[name] !== null];
    if (wanted && (!had || edited(field))) changed[name] = read(form[field].value);
    if (had && !wanted) changed[name] = null;
  };
  for (const name of COSTS) take(name, name, amount);
  take("max_error_rate", "rate", (text) => amount(text, 100) / 100);
  return changed;
}

function amount(text, below = Infinity) {
  const bare = text.replace(/[\s%€$£]/g, "");
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(bare)) throw new Error(`“${text}” could be read in two ways. Leave out the thousands sign.`);
  const number = Number(bare.replace(",", "."));
  if (number > 0 && number < below) return number;
  throw new Error(`“${text}” must be a number above 0${below < Infinity ? ` and below ${below}` : ""}.`);
}
