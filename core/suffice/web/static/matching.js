// Which classes a typed text may mean.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+|\d+,\d{1,2})$/;
const MOST_GUESSES = 3; // few enough to read at a glance
const TYPO_SHARE = 1 / 3; // with more of its letters wrong, a word is more likely another word

const plain = (text) => text.normalize("NFKC").replace(/\p{Cf}/gu, "").toLowerCase().trim().replace(/\s+/g, " ");
const loose = (text) => plain(text).replace(/[_ -]+/g, " ");
// What all spellings of a class share. `_essence` in classes.py must agree.
const essence = (text) => (NUMBER.test(plain(text)) ? Number(plain(text).replace(",", ".")) : plain(text));

// `names` has the best first. It is `sure` if Enter may take it unasked, and `close` if it is a likely typo.
export function matches(typed, classes) {
  const isSame = (name) => essence(name) === essence(typed);
  const words = loose(typed).split(" ");
  const rank = (name) => 2 * ((name === typed) + isSame(name)) + (loose(name) === loose(typed)) + loose(name).startsWith(loose(typed));
  const found = classes.filter((name) => isSame(name) || (words.some(Boolean) && words.every((word) => loose(name).includes(word))));
  found.sort((a, b) => rank(b) - rank(a));
  const exists = found.some(isSame);
  // 1 is neither a part nor a typo of the number 10.
  const otherNumber = (name) => !isSame(name) && [name, typed].every((text) => NUMBER.test(plain(text)));
  if (found.length) return { names: found, exists, sure: !otherNumber(found[0]), close: false };
  const guesses = classes.map((name) => ({ name, ...distances(loose(typed), loose(name)) }));
  guesses.sort((a, b) => a.typos - b.typos || a.whole - b.whole);
  const close = guesses.length > 0 && guesses[0].typos <= TYPO_SHARE * typed.length && !otherNumber(guesses[0].name);
  return { names: guesses.slice(0, MOST_GUESSES).map(({ name }) => name), exists, sure: false, close };
}

// People type a whole name, or only some of its words.
function distances(typed, name) {
  const [words, wanted] = [name.split(" "), typed.split(" ").length];
  const whole = edits(typed, name);
  return { whole, typos: Math.min(whole, ...words.map((_, first) => edits(typed, words.slice(first, first + wanted).join(" ")))) };
}

// The fewest letters to add, drop, replace or swap with their neighbour.
function edits(from, to) {
  const table = [Array.from({ length: to.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= from.length; i++) {
    table.push([i]);
    for (let j = 1; j <= to.length; j++) {
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const replaced = table[i - 1][j - 1] + (from[i - 1] !== to[j - 1]);
      table[i][j] = Math.min(table[i - 1][j] + 1, table[i][j - 1] + 1, replaced, swapped ? table[i - 2][j - 2] + 1 : Infinity);
    }
  }
  return table[from.length][to.length];
}
