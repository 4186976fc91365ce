// Shows a row, takes the answer, and keeps the progress up to date.

import { drawCells } from "./cells.js";
import { drawChart } from "./chart.js";
import { $, count, element, post } from "./common.js";
import { openExport, openHistory, openSettings } from "./dialogs.js";

let view = null;
let changing = null; // an earlier row whose answer is being changed
let busy = false;
let turn = 0; // counts actions, so that a slow refresh cannot overwrite what came after it
let goingOn = false;
let auditDone = false;
let picked = 0;
let refreshTimer;
const myEvents = [];

const shownRow = () => changing ?? view?.row;
const auditing = () => view.verdict.reason === "audit";
const offering = () => !changing && (auditDone || (view.verdict.stop && (!goingOn || (!view.row && !view.updating))));

function show(next) {
  if (view && auditing() && next.verdict.reason !== "audit") auditDone = true;
  view = next;
  if (auditing()) auditDone = false;
  if (!view.verdict.stop) goingOn = false;
  warn(view.error);
  document.title = `${view.file} · suffice`;
  $("#file").textContent = view.file;
  drawRow();
  drawOffer();
  drawProgress();
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(refresh, view.updating ? 250 : 1500);
}

async function refresh() {
  const started = turn;
  try {
    const next = busy ? null : await post("view");
    if (next && started === turn) show(next);
  } catch {
    // The next answer will say that the server is gone.
  }
}

function warn(message) {
  $("#alert").hidden = !message;
  $("#alert").textContent = message ?? "";
}

// One action at a time: a key that is pressed early must not answer a row that nobody has seen.
async function act(action, body, failure, then = () => {}) {
  if (busy) return;
  busy = true;
  $("main").ariaBusy = "true";
  turn += 1;
  clearTimeout(refreshTimer);
  try {
    const next = await post(action, body);
    then(next);
    show(next);
  } catch (error) {
    $("#saved").textContent = "";
    warn(`${failure} ${error.message}`);
  } finally {
    busy = false;
    $("main").ariaBusy = "false";
  }
}

function reply(label) {
  if (!shownRow() || offering()) return;
  const [action, failure] = label === null ? ["skip", "The skip was not saved."] : ["answer", "Your answer was not saved."];
  act(action, { row: shownRow().id, label }, failure, (next) => {
    myEvents.push(next.event);
    $("#saved").textContent = `Row ${shownRow().number} ${label === null ? "skipped" : `saved as ${label}`}`;
    changing = null;
    $("#find").value = "";
    picked = 0;
    if (next.classes.length <= 9) $("#find").blur();
  });
}

function undo() {
  act("undo", { event: myEvents.at(-1) }, "Nothing was undone.", () => {
    myEvents.pop();
    [changing, goingOn, auditDone] = [null, true, false];
    $("#saved").textContent = "Undone";
  });
}

const audit = (size) => act("audit", { size }, "The audit did not start.");

function drawRow() {
  const row = shownRow();
  $("#row-title").textContent = row ? `Row ${row.number}` : "Choosing the next row…";
  $("#mode").hidden = !changing && !auditing();
  $("#mode").textContent = changing ? "Changing an answer" : "Audit";
  $("#cancel-change").hidden = !changing;
  $("#skip").hidden = Boolean(changing);
  drawCells(row);
  drawClasses();
}

function choices() {
  const typed = $("#find").value.trim();
  const plain = (text) => text.toLowerCase().replace(/[_\s-]+/g, " ");
  const words = plain(typed).split(" ");
  const nearness = (name) => (name === typed) + (plain(name) === plain(typed)) + plain(name).startsWith(plain(typed));
  const found = view.classes.filter((name) => words.every((word) => plain(name).includes(word)));
  const listed = found.sort((a, b) => nearness(b) - nearness(a)).map((name) => ({ name }));
  return typed && !found.some((name) => plain(name) === plain(typed)) ? [...listed, { name: typed, isNew: true }] : listed;
}

function drawClasses() {
  const [listed, typing] = [choices(), Boolean($("#find").value.trim())];
  const drawn = JSON.stringify([listed, typing, picked]);
  if ($("#classes").dataset.drawn === drawn) return; // redrawing would lose the focus
  $("#classes").dataset.drawn = drawn;
  $("#classes").className = view.classes.length > 9 ? "many" : "";
  $("#classes").replaceChildren(...listed.map(({ name, isNew }, place) => {
    const key = typing ? (place === picked ? "↵" : "") : place < 9 ? String(place + 1) : "";
    const properties = { className: typing && place === picked ? "picked" : "", onclick: (click) => click.detail < 2 && reply(name) };
    return element("button", properties, ...(key ? [element("kbd", {}, key)] : []), isNew ? `Add “${name}” as a new class` : name);
  }));
  $("#classes .picked")?.scrollIntoView({ block: "nearest" });
}

function drawOffer() {
  const [offered, wasHidden, left] = [offering(), $("#offer").hidden, view.known < view.rows];
  $("#offer").hidden = !offered;
  $("#question").hidden = offered;
  const reason = view.verdict.message.replace(/^You can stop: (.)/, (_, first) => first.toUpperCase());
  const rest = `The model has labelled the other ${count(view.rows - view.known)} rows.`;
  $("#offer-title").textContent = auditDone ? "The audit is complete" : left ? "You can stop here" : "Every row has an answer";
  $("#offer-text").textContent = !left ? "" : view.bound ? `${rest} The audit shows ${view.bound}.`
    : `${reason}\n${rest} An audit checks 200 of them at random, to prove how few are wrong.`;
  $("#start-audit").textContent = view.bound ? "Check 200 more" : "Audit the labels";
  $("#start-audit").hidden = $("#go-on").hidden = !left;
  const first = view.bound || !left ? $("#offer-export") : $("#start-audit");
  for (const button of [$("#start-audit"), $("#offer-export")]) button.className = button === first ? "primary" : "";
  if (offered && wasHidden && !$("dialog[open]")) first.focus();
}

function drawProgress() {
  $("#answers").textContent = count(view.answers);
  $("#answers-of").textContent = `of ${count(view.rows)} rows answered`;
  $("#errors").textContent = view.estimated_errors == null ? "–" : count(view.estimated_errors);
  $("#advice").textContent = view.verdict.message;
  $("#advice").className = view.verdict.stop ? "stop" : "";
  $("#bound").hidden = !view.bound;
  $("#bound").textContent = `Audited: ${view.bound}.`;
  $("#side-audit").hidden = offering() || view.estimated_errors == null || Boolean(view.settings.max_error_rate);
  $("#side-audit").textContent = auditing() ? "End the audit here" : "Audit now";
  const notes = view.notes ?? [];
  $("#notes").hidden = !notes.length;
  $("#notes summary").textContent = `${notes.length} note${notes.length === 1 ? "" : "s"} on this job`;
  $("#notes ul").replaceChildren(...notes.map((note) => element("li", {}, note)));
  drawChart(view);
}

async function change(entry) {
  changing = entry && await post("row", { row: entry.id }).catch((error) => warn(error.message));
  drawRow();
  drawOffer();
}

const history = () => openHistory(change).catch((error) => warn(error.message));
const settings = () => openSettings(view, (next) => { turn += 1; show(next); });

$("#skip").onclick = () => reply(null);
$("#undo").onclick = undo;
$("#cancel-change").onclick = () => change(null);
$("#open-history").onclick = history;
$("#open-settings").onclick = settings;
$("#open-export").onclick = $("#offer-export").onclick = openExport;
$("#start-audit").onclick = () => audit(200);
$("#side-audit").onclick = () => audit(auditing() ? 0 : 200);
$("#go-on").onclick = () => { [goingOn, auditDone] = [true, false]; show(view); };
$("#find").oninput = () => { picked = 0; drawClasses(); };
$("#find").onkeydown = (event) => {
  const [listed, step] = [choices(), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (event.isComposing) return;
  if (event.key === "Enter" && $("#find").value.trim()) reply(listed[picked].name);
  else if (event.key === "Escape") { $("#find").value = ""; $("#find").blur(); }
  else if (step) picked = (picked + step + listed.length) % listed.length;
  else return;
  event.preventDefault();
  drawClasses();
};

addEventListener("keydown", (event) => {
  if (!view || event.ctrlKey || event.metaKey || event.altKey || event.repeat || $("dialog[open]") || event.target === $("#find")) return;
  const name = /^[1-9]$/.test(event.key) ? view.classes[event.key - 1] : undefined;
  const keys = { s: () => changing || reply(null), u: undo, h: history, "/": () => $("#find").focus(), escape: () => change(null) };
  const action = name === undefined ? keys[event.key.toLowerCase()] : () => reply(name);
  if (action) {
    event.preventDefault();
    action();
  }
});

await act("view", {}, "The job did not load.");
if (view?.needs_setup) settings();
