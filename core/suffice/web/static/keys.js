// What a key does outside the box and the dialogs.

import { $ } from "./common.js";
import { startsAWord } from "./matching.js";
import { startTyping } from "./picker.js";

// Longer than the gap between two letters of a word, so that typing "unknown" does not undo.
const NEXT_LETTER_MS = 500;

export function listenForKeys(currentView, commands, answer) {
  let waiting = null; // a command whose letter may be the start of a name

  function stopWaiting() {
    const key = waiting?.key;
    clearTimeout(waiting?.timer);
    waiting = null;
    return key;
  }

  const commandOf = (key) => commands.get(key.toLowerCase());

  function actionOf(key, { classes, keys }) {
    const [command, isLetter] = [commandOf(key), /^[\p{L}\p{N}+-]$/u.test(key)];
    const before = stopWaiting();
    if (before && isLetter && (!command || startsAWord(before + key, classes))) return () => startTyping(before + key);
    if (before && key === "Enter") return () => startTyping(before); // a class may be named S
    if (before) commandOf(before)();
    if (Object.hasOwn(keys, key)) return () => answer(keys[key]);
    if (key === "/") return () => startTyping("");
    // Typing starts by itself only where some class has no key.
    if (!isLetter || Object.keys(keys).length === classes.length) return command;
    if (!command) return () => startTyping(key);
    if (!startsAWord(key, classes)) return command;
    return () => { waiting = { key, timer: setTimeout(() => commandOf(stopWaiting())(), NEXT_LETTER_MS) }; };
  }

  addEventListener("pointerdown", stopWaiting);
  addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift";
    if (!currentView() || modified || event.repeat || $("dialog[open]") || event.target.matches?.("input")) return;
    const action = actionOf(event.key, currentView());
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
