// Every row with its label, to search and to mend.
import { afterEdits, askIfMeant, watchEdits } from "./asking.js";
import { $, attempt, CONFLICT, count, DOUBTFUL, element, imageUrl, percent, post } from "./common.js";

const TYPING_PAUSE_MS = 300;
const SOURCES = { given: "given", votes: "by votes", copy: "from an identical row", model: "predicted" };
const form = $("#review form");
const unsaved = new Set(); // for each row that is edited, how to save it
let view, onSaved, page, turn = 0, timer;

function offer(select, names, any) {
  const chosen = select.value;
  select.replaceChildren(element("option", { value: "" }, any), ...names.map((name) => element("option", { value: name }, name)));
  select.value = names.includes(chosen) ? chosen : "";
  return select;
}

export function openReview(current, listener) {
  view = current;
  onSaved = listener;
  unsaved.clear();
  offer(form.label, view.classes, "Any");
  $("#review ol").replaceChildren();
  $("#review").showModal();
  load(0);
}

const load = (wanted) => afterEdits($("#review"), () => fetchPage(wanted));

const fetchPage = (wanted) => attempt("#review", async () => {
  const [started, disputed] = [++turn, form.doubt.value === "disputed"];
  const texts = Object.fromEntries(["search", "label", "source", "labeller"].map((name) => [name, name === "search" ? form.search.value.trim() : form[name].value]));
  const found = await post("review", { ...texts, disputed, doubt: disputed ? 0 : +form.doubt.value, in_file_order: form.order.value === "file", page: wanted });
  if (started !== turn) return $("#review .state").textContent;
  page = wanted;
  offer(form.labeller, found.labellers, "Anyone");
  $("#review-hint").textContent = found.is_blind ? "An audit is under way. Until it ends, only known labels are shown, so that it stays blind."
    : view.is_trusted ? "" : "Your answers are votes in this job. To settle rows, start suffice with --as NAME --trust NAME.";
  $("#review ol").className = found.lines.some((line) => line.cells.some((cell) => cell.image)) ? "grid" : "";
  $("#review ol").replaceChildren(...found.lines.map((line) => item(line, found)));
  unsaved.clear();
  $("#review").scrollTop = 0;
  const end = found.start + found.lines.length;
  [$("#review-back").disabled, $("#review-on").disabled] = [!found.start, end >= found.total];
  return found.total ? `${count(found.start + 1)} to ${count(end)} of ${count(found.total)} rows` : "No row matches.";
});

function item(line, found) {
  const pictures = line.cells.filter((cell) => cell.image).map((cell) => element("img", { src: imageUrl(cell.image, { small: 1 }), alt: cell.text, loading: "lazy" }));
  const words = line.cells.filter((cell) => !cell.image && cell.text).map((cell) => element("span", {}, element("i", {}, `${cell.name} `), element("bdi", {}, cell.text)));
  const about = element("small", { role: "status" }, `Row ${line.number} · ${line.label === null ? "no label" : SOURCES[line.source]}${line.doubt && line.label !== null ? `, ${percent(line.doubt)} doubt` : ""}`);
  const votes = element("small", { className: "votes" }, line.votes.map(([name, label]) => `${name}: ${label}`).join(" · "));
  const field = view.tolerance ? element("input", { autocomplete: "off" }) : offer(element("select"), found.classes, "Choose…");
  Object.assign(field, { value: line.label ?? "", ariaLabel: `Label of row ${line.number}`, required: true });
  let stored = { value: field.value, text: about.textContent, className: "" };
  const say = ({ text, className }) => Object.assign(about, { textContent: text, className });
  const save = async (insist = false) => {
    try {
      const value = field.value;
      const saved = await post("mend", { row: line.id, label: value, insist, seen: line.seen, named_at: found.event });
      stored = { value, text: `Row ${line.number} · ${saved.is_trusted ? "saved as" : "your vote is"} ${saved.label}`, className: "saved" };
      field.oninput();
      onSaved(saved);
      return true;
    } catch (error) {
      if (error.status === DOUBTFUL) askIfMeant(error.message, () => save(true));
      else say({ text: `Not saved. ${error.message}${error.status === CONFLICT ? " Open Review again to see it." : ""}`, className: "failed" });
      return false;
    }
  };
  field.oninput = () => {
    const isEdited = field.value !== stored.value && field.value !== "";
    unsaved[isEdited ? "add" : "delete"](save);
    say(isEdited ? { text: `Row ${line.number} · not saved yet`, className: "unsaved" } : stored);
  };
  const onsubmit = (event) => { event.preventDefault(); save(); };
  const mend = element("form", { onsubmit }, field, element("button", { ariaLabel: `Save row ${line.number}` }, "Save"));
  return element("li", {}, element("div", {}, ...pictures, about, element("p", {}, ...words), votes), mend);
}

watchEdits($("#review"), () => unsaved.size > 0, async () => {
  for (const save of [...unsaved]) if (!(await save())) return false;
  return true;
});
form.onsubmit = (event) => { event.preventDefault(); load(0); };
form.oninput = ({ target }) => {
  clearTimeout(timer);
  timer = setTimeout(() => load(0), target === form.search ? TYPING_PAUSE_MS : 0);
};
$("#review-back").onclick = () => load(page - 1);
$("#review-on").onclick = () => load(page + 1);
