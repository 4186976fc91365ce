// Requests and elements. Users' text only ever becomes text nodes, never markup.

export const token = new URLSearchParams(location.search).get("token");
export const $ = (selector) => document.querySelector(selector);
export const count = (number) => Math.round(number).toLocaleString("en");

// A reload keeps its row. A duplicated tab copies the storage while it is empty, and so gets another.
const tab = sessionStorage.getItem("tab") ?? crypto.randomUUID();
sessionStorage.removeItem("tab");
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function request(action, body = {}) {
  let response;
  try {
    const headers = { "X-Suffice-Token": token, "Content-Type": "application/json" };
    response = await fetch(`/api/${action}`, { method: "POST", headers, body: JSON.stringify({ tab, ...body }) });
  } catch {
    throw new Error("The server is gone. Earlier answers are safe: run the same command again, and open the address it prints.");
  }
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? "The server failed. Its terminal says why.");
}

export const post = async (action, body) => (await request(action, body)).json();
