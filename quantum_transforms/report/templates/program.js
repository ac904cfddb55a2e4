// Unpacks one program of the page's data, which explorer.py describes.

const STATUSES = ["survived", "killed", "equivalent"];
const NUMBERS_OF_A_SITE = 6;

function readProgram(entry, values) {
  let gates = 0;
  const qubits = entry.qubits ?? [];
  const operations = (entry.operations ?? []).map(([look, ...rows]) => {
    const [kind, label, controls, hasCondition, before, after] = values[look];
    const text = before + rows.map((row) => qubits[row]).join(", ") + after;
    return {kind, label, controls, hasCondition, rows, text, number: kind === "gate" ? gates++ : null};
  });
  let files = (entry.files ?? []).map(([name, text]) => ({name, lines: text.replace(/\r?\n$/, "").split(/\r?\n/)}));
  const isListing = !files.length && operations.length > 0;
  if (isListing) files = [{name: "", lines: operations.map((each) => each.text)}];
  const spots = new Map(), sites = entry.sites ?? [];
  for (let start = 0; start < sites.length; start += NUMBERS_OF_A_SITE) {
    const [at, endedRow, file, line, ...both] = sites.slice(start, start + NUMBERS_OF_A_SITE);
    both.forEach((counts, index) => {
      const id = 2 * start / NUMBERS_OF_A_SITE + index;
      if (values[counts].length) spots.set(id, {id, isGap: !index, operation: operations[at], endedRow, file, line, counts: values[counts]});
    });
  }
  return {...entry, qubits, operations, files, isListing, spots, lines: linesOf(spots)};
}

// The lines that have mutants, in the order of the text.
function linesOf(spots) {
  const lines = new Map();
  for (const spot of spots.values()) {
    const {file, line} = spot, key = `${file}:${line}`;
    if (!lines.has(key)) lines.set(key, {file, line, spots: [], counts: []});
    lines.get(key).spots.push(spot);
    lines.get(key).counts.push(...spot.counts);
  }
  return new Map([...lines].sort(([, a], [, b]) => a.file - b.file || a.line - b.line));
}

// Where a file's view opens: on its first survivor, or else on its first mutant.
function firstMarked(program, file) {
  const marked = [...program.lines.values()].filter((each) => file === undefined || each.file === file);
  return marked.find((each) => countOf(each.counts, {status: "survived"})) ?? marked[0];
}

function readMutant([id, spot, line, position, ...card], values) {
  const [status, operator, old, added, message, remedy, comparison, details, include] = card.map((each) => values[each]);
  return {id, spot, line, position, status, operator, old, added, message, remedy, comparison, details, include};
}

function matches(mutant, {operator, status}) {
  return (!operator || mutant.operator === operator) && (!status || mutant.status === status);
}

function countOf(counts, filter = {}) {
  return counts.reduce((sum, [operator, status, count]) => sum + count * matches({operator, status}, filter), 0);
}

// How a line or a spot is marked, and what that says in words.
function markOf(counts, operator) {
  const each = STATUSES.map((status) => countOf(counts, {operator, status})), all = countOf(counts, {operator});
  const words = STATUSES.map((status, index) => `${each[index]} ${status}`);
  const unscored = all - each[0] - each[1] - each[2];
  if (unscored) words.push(`${unscored} not scored`);
  const kind = STATUSES[each.findIndex(Boolean)] ?? (unscored ? "unscored" : "");
  return {kind, survivors: each[0], words: words.join(", ")};
}

function nameOfSpot({isGap, operation, endedRow}, program) {
  if (endedRow >= 0) return `the gap that ends ${program.qubits[endedRow]}`;
  return `${isGap ? "the gap before " : ""}gate ${operation.number}, ${operation.text}`;
}
