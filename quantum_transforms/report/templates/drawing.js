"use strict";
// Draws a circuit as SVG. Each gate, and each gap where gates were added, is a button.

const ROW = 44, COLUMN = 68, MARGIN = 44, GAP_OFFSET = 34, LETTER = 8;

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent.append(node);
  return node;
}

const rowY = (qubit) => 30 + qubit * ROW;
const columnX = (column) => MARGIN + GAP_OFFSET + 12 + column * COLUMN;

// Each operation goes as far left as those before it allow. The closing measurements line up.
function layOut(operations, numQubits) {
  const free = Array(numQubits).fill(0);
  const closing = operations.findLastIndex((each) => each.kind !== "measure") + 1;
  operations.forEach((operation, index) => {
    if (index === closing || operation.label.endsWith("?")) free.fill(Math.max(...free));
    if (!operation.qubits.length) return void (operation.column = Math.max(...free));
    const low = Math.min(...operation.qubits), high = Math.max(...operation.qubits);
    operation.column = Math.max(...free.slice(low, high + 1));
    free.fill(operation.column + 1, low, high + 1);
  });
  return Math.max(...free);
}

function drawOperation(group, {kind, label, controls, qubits, column}) {
  if (!qubits.length) return;
  const x = columnX(column), top = rowY(Math.min(...qubits)), bottom = rowY(Math.max(...qubits));
  if (kind === "barrier") {
    for (const qubit of qubits) shape(group, "line", {class: "barrier", x1: x, x2: x, y1: rowY(qubit) - 20, y2: rowY(qubit) + 20});
    return;
  }
  shape(group, "line", {x1: x, x2: x, y1: top, y2: bottom});
  qubits.forEach((qubit, index) => {
    const y = rowY(qubit);
    if (index < controls) return shape(group, "circle", {class: "body control", cx: x, cy: y, r: 5});
    shape(group, "rect", {class: "body", x: x - 20, y: y - 13, width: 40, height: 26, rx: kind === "gate" ? 4 : 13});
    shape(group, "text", {x, y}, label);
  });
}

// `counts` is killed, survived and equivalent; `box` is the area that takes a click.
function makeButton(group, spot, name, counts, box) {
  const [killed, survived, equivalent] = counts;
  const label = `${name}: ${survived} survived, ${killed} killed, ${equivalent} equivalent`;
  group.setAttribute("class", survived ? "survived" : killed ? "killed" : "equivalent");
  group.setAttribute("role", "button");
  group.setAttribute("tabindex", "-1");
  group.setAttribute("aria-label", label);
  shape(group, "title", {}, label);
  shape(group, "rect", {class: "reach", rx: 5, ...box});
  if (survived) shape(group, "text", {class: "count", x: box.x + box.width / 2 + (spot.isGap ? 0 : 12), y: box.y + (spot.isGap ? -1 : -4)}, survived);
  return {...spot, name, counts, node: group};
}

// Returns the buttons, in the order of the circuit.
function drawCircuit(container, drawing, texts) {
  const operations = drawing.operations.map(([kind, label, text, controls, ...qubits]) =>
    ({kind: texts[kind], label: texts[label], text: texts[text], controls, qubits}));
  const names = drawing.qubits.map((name) => texts[name]);
  const width = columnX(layOut(operations, names.length)), height = rowY(names.length) - 20;
  // Names that are longer than the margin reach to the left of zero.
  const extra = Math.max(0, LETTER * Math.max(...names.map((name) => name.length)) + 12 - MARGIN);
  const svg = shape(container, "svg", {
    width: width + extra, height, viewBox: `${-extra} 0 ${width + extra} ${height}`, role: "group", "aria-label": "The circuit",
  });
  names.forEach((name, qubit) => {
    shape(svg, "text", {x: MARGIN - 10 - LETTER * name.length / 2, y: rowY(qubit)}, name);
    shape(svg, "line", {x1: MARGIN - 6, x2: width - 24, y1: rowY(qubit), y2: rowY(qubit)});
  });
  const groups = operations.map((operation) => {
    const group = shape(svg, "g", {});
    drawOperation(group, operation);
    return group;
  });
  const ordered = drawing.counts.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]);
  return ordered.map(([place, gap, ...counts]) => {
    const [at, qubit, isEnd] = drawing.sites.slice(3 * place, 3 * place + 3);
    const spot = {place, isGap: gap === 1}, operation = operations[at];
    const x = operation ? columnX(operation.column) : width - 8;
    if (!spot.isGap) {
      const top = rowY(Math.min(...operation.qubits)), bottom = rowY(Math.max(...operation.qubits));
      return makeButton(groups[at], spot, operation.text, counts, {x: x - 23, y: top - 16, width: 46, height: bottom - top + 32});
    }
    const group = shape(svg, "g", {}), middle = x - GAP_OFFSET, y = rowY(qubit);
    shape(group, "path", {class: "body", d: `M${middle} ${y - 7}l7 7l-7 7l-7 -7z`});
    const name = isEnd ? `the gap that ends ${names[qubit]}` : `the gap before ${operation.text}`;
    return makeButton(group, spot, name, counts, {x: middle - 11, y: y - 16, width: 22, height: 32});
  });
}
