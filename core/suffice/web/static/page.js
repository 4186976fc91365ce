// Shows a row, takes the answer, and keeps the progress up to date.

import { drawCells } from "./cells.js";
import { drawChart } from "./chart.js";
import { $, count, element, post } from "./common.js";
import { openExport, openHistory } from "./dialogs.js";
import { listenForKeys } from "./keys.js";
import { drawClasses, endTyping, onChoice } from "./picker.js";
import { openSettings } from "./settings.js";

let view = null;
let changing = null; // an earlier row whose answer is being changed
let busy = false;
let turn = 0; // counts actions, so that a slow refresh cannot overwrite what came after it
let goingOn = false;
let auditDone = false;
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

function reply(label, isNew = false) {
  if (!shownRow() || offering()) return;
  const [action, failure] = label === null ? ["skip", "The skip was not saved."] : ["answer", "Your answer was not saved."];
  act(action, { row: shownRow().id, label, new_class: isNew }, failure, (next) => {
    myEvents.push(next.event);
    $("#saved").textContent = `Row ${shownRow().number} ${label === null ? "skipped" : `saved as ${next.label}`}`;
    changing = null;
    endTyping();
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
  drawClasses(view);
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
onChoice(reply);
const commands = { s: () => changing || reply(null), u: undo, h: history, escape: () => change(null) };
listenForKeys(() => view, new Map(Object.entries(commands)), reply);

await act("view", {}, "The job did not load.");
if (view?.needs_setup) settings();
