// Every row with its label, to search and to mend.
import { $, attempt, count, DOUBTFUL, element, imageUrl, percent, post } from "./common.js";
import { askIfMeant } from "./number.js";

const TYPING_PAUSE_MS = 300;
const SOURCES = { given: "given", votes: "by votes", copy: "from an identical row", model: "predicted" };
const form = $("#review form");
let view, page, turn = 0, timer;

function offer(select, names, any) {
  const chosen = select.value;
  select.replaceChildren(element("option", { value: "" }, any), ...names.map((name) => element("option", { value: name }, name)));
  select.value = names.includes(chosen) ? chosen : "";
  return select;
}

export function openReview(current) {
  view = current;
  offer(form.label, view.classes, "Any");
  $("#review ol").replaceChildren();
  $("#review").showModal();
  load(0);
}

const load = (wanted) => attempt("#review", async () => {
  const [started, disputed] = [++turn, form.doubt.value === "disputed"];
  const texts = Object.fromEntries(["search", "label", "source", "labeller"].map((name) => [name, name === "search" ? form.search.value.trim() : form[name].value]));
  const found = await post("review", { ...texts, disputed, doubt: disputed ? 0 : +form.doubt.value, in_file_order: form.order.value === "file", page: wanted });
  if (started !== turn) return $("#review .state").textContent;
  page = wanted;
  offer(form.labeller, found.labellers, "Anyone");
  $("#review-hint").textContent = found.is_blind ? "An audit is under way. Until it ends, only known labels are shown, so that it stays blind."
    : view.is_trusted ? "" : "Your answers are votes in this job. To settle rows, start suffice with --as NAME --trust NAME.";
  $("#review ol").className = found.lines.some((line) => line.cells.some((cell) => cell.image)) ? "grid" : "";
  $("#review ol").replaceChildren(...found.lines.map(item));
  $("#review").scrollTop = 0;
  const end = found.start + found.lines.length;
  [$("#review-back").disabled, $("#review-on").disabled] = [!found.start, end >= found.total];
  return found.total ? `${count(found.start + 1)} to ${count(end)} of ${count(found.total)} rows` : "No row matches.";
});

function item(line) {
  const pictures = line.cells.filter((cell) => cell.image).map((cell) => element("img", { src: imageUrl(cell.image, { small: 1 }), alt: cell.text, loading: "lazy" }));
  const words = line.cells.filter((cell) => !cell.image && cell.text).map((cell) => element("span", {}, element("i", {}, `${cell.name} `), element("bdi", {}, cell.text)));
  const about = element("small", { role: "status" }, `Row ${line.number} · ${line.label === null ? "no label" : SOURCES[line.source]}${line.doubt && line.label !== null ? `, ${percent(line.doubt)} doubt` : ""}`);
  const votes = element("small", { className: "votes" }, line.votes.map(([name, label]) => `${name}: ${label}`).join(" · "));
  const field = view.tolerance ? element("input", { autocomplete: "off" }) : offer(element("select"), view.classes, "Choose…");
  Object.assign(field, { value: line.label ?? "", ariaLabel: `Label of row ${line.number}`, required: true });
  const save = async (insist) => {
    try {
      const saved = await post("mend", { row: line.id, label: field.value, insist });
      about.textContent = `Row ${line.number} · ${saved.source === "given" ? "saved as" : "your vote is"} ${saved.label}`;
      about.className = "saved";
    } catch (error) {
      if (error.status === DOUBTFUL) askIfMeant(error.message, () => save(true));
      else [about.textContent, about.className] = [`Not saved. ${error.message}`, "failed"];
    }
  };
  const onsubmit = (event) => { event.preventDefault(); save(false); };
  const mend = element("form", { onsubmit }, field, element("button", { ariaLabel: `Save row ${line.number}` }, "Save"));
  return element("li", {}, element("div", {}, ...pictures, about, element("p", {}, ...words), votes), mend);
}

form.onsubmit = (event) => { event.preventDefault(); load(0); };
form.oninput = ({ target }) => {
  clearTimeout(timer);
  timer = setTimeout(() => load(0), target === form.search ? TYPING_PAUSE_MS : 0);
};
$("#review-back").onclick = () => load(page - 1);
$("#review-on").onclick = () => load(page + 1);
