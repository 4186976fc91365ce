// The history and the export.

import { $, counted, element, imageUrl, post, request } from "./common.js";

export async function openHistory(onChange, before = null) {
  const { entries, more } = await post("history", { before });
  const items = entries.map((entry) => {
    const time = new Date(entry.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const state = entry.state === "current" ? "" : ` (${entry.state})`;
    const item = element(
      "li", { className: state ? "past" : "" },
      element("span", {}, element("b", {}, String(entry.label ?? "skipped")), state, element("time", {}, `${entry.by ? `${entry.by}, ` : ""}${time}`)),
      element("small", {}, `${entry.id ? `Row ${entry.number}` : "No longer in the file"} · ${entry.preview ?? ""}`),
    );
    if (entry.image) item.prepend(element("img", { src: imageUrl(entry.image, { small: 1 }), alt: "", loading: "lazy" }));
    if (entry.id && !state) {
      const verb = entry.is_replaceable ? "Change" : "Answer";
      const onclick = () => { $("#history").close(); onChange(entry); };
      item.append(element("button", { onclick, ariaLabel: `${verb} row ${entry.number}` }, verb));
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
  $("#export-result").textContent = "Working out the result…";
  $("#export").showModal();
  const say = (text) => { $("#export-result").textContent = text; };
  post("summary").then(({ sentences }) => say(sentences.join("\n")), (error) => say(error.message));
}

for (const button of document.querySelectorAll("[data-format]")) {
  button.onclick = async () => {
    if (!$("#export").open) openExport();
    $("#export-state").textContent = "Labelling every row…";
    try {
      const response = await request("export", { format: button.dataset.format });
      const [name, guarded] = [decodeURIComponent(response.headers.get("X-Suffice-Name")), +response.headers.get("X-Suffice-Guarded")];
      element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
      const guard = guarded ? ` An apostrophe was put before ${counted(guarded, "cell")} that a spreadsheet would run as a formula.` : "";
      $("#export-state").textContent = `Downloaded ${name}.${guard}`;
    } catch (error) {
      $("#export-state").textContent = `Not exported. ${error.message}`;
    }
  };
}
