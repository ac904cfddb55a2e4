// A circuit in the usual symbols, with its gates and gaps marked. Only the part near the view exists.

const ROW = 58, COLUMN = 72, GAP_OFFSET = COLUMN / 2, LETTER = 7.5;

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent.append(node);
  return node;
}

const rowY = (row) => (row + 0.7) * ROW;
const columnX = (column) => (column + 0.75) * COLUMN;

// Each operation goes as far left as those before it allow. The closing measurements line up.
function layOut({operations, qubits, spots}) {
  const free = new Int32Array(qubits.length), columns = [];
  const closing = operations.findLastIndex((each) => each.kind !== "measure") + 1;
  const columnAt = (index) => (columns[index] ??= {operations: [], spots: []});
  operations.forEach((operation, index) => {
    if (index === closing || operation.hasCondition) free.fill(columns.length);
    operation.top = Math.min(...operation.rows);
    operation.bottom = Math.max(...operation.rows);
    operation.column = 0;
    if (!operation.rows.length) return;
    for (let row = operation.top; row <= operation.bottom; row++) operation.column = Math.max(operation.column, free[row]);
    free.fill(operation.column + 1, operation.top, operation.bottom + 1);
    columnAt(operation.column).operations.push(operation);
  });
  const end = columns.length;
  for (const spot of spots.values()) {
    const {operation, isGap, endedRow} = spot, column = operation?.column ?? end;
    spot.row = endedRow >= 0 ? endedRow : operation.rows.at(-1);
    spot.x = columnX(column) - isGap * GAP_OFFSET;
    [spot.top, spot.bottom] = isGap ? [spot.row, spot.row] : [operation.top, operation.bottom];
    columnAt(column).spots.push(spot);
  }
  return columns;
}

function drawOperand(group, {kind, label, controls}, isControl, x, y) {
  const isTarget = (name) => kind === "gate" && label === name && controls > 0;
  if (kind === "barrier") {
    shape(group, "line", {class: "barrier", x1: x, x2: x, y1: y - ROW / 2, y2: y + ROW / 2});
  } else if (isControl || isTarget("z")) {
    shape(group, "circle", {class: "control", cx: x, cy: y, r: 5});
  } else if (isTarget("x")) {
    shape(group, "circle", {class: "body", cx: x, cy: y, r: 11});
    shape(group, "path", {d: `M${x - 11} ${y}h22M${x} ${y - 11}v22`});
  } else if (kind === "gate" && label === "swap") {
    shape(group, "path", {class: "swap", d: `M${x - 7} ${y - 7}l14 14m0 -14l-14 14`});
  } else {
    shape(group, "rect", {class: "body", x: x - 18, y: y - 12, width: 36, height: 24, rx: 2});
    if (kind === "measure") shape(group, "path", {d: `M${x - 11} ${y + 7}a11 11 0 0 1 22 0m-11 0l9 -15`});
    shape(group, "text", kind === "measure" ? {class: "small", x, y: y + 20} : {x, y}, label);
  }
}

function drawOperation(parent, operation) {
  const group = shape(parent, "g", {class: "operation"}), x = columnX(operation.column);
  const top = rowY(operation.top), bottom = rowY(operation.bottom);
  if (operation.kind !== "barrier") shape(group, "path", {d: `M${x} ${top}V${bottom}`});
  operation.rows.forEach((row, index) => drawOperand(group, operation, index < operation.controls, x, rowY(row)));
  const caption = `${operation.number ?? ""}${operation.hasCondition ? " if" : ""}`;
  if (caption) shape(group, "text", {class: "small", x, y: top - 23}, caption);
}

function drawSpot(parent, spot, name, mark, isChosen) {
  const group = shape(parent, "g", {class: mark.kind, role: "option", "aria-selected": isChosen, "data-spot": spot.id});
  const {x, isGap} = spot, top = rowY(spot.top), bottom = rowY(spot.bottom), half = isGap ? 11 : 23;
  shape(group, "title", {}, `${name}: ${mark.words}`);
  const reach = {x: x - half, y: top - 16, width: 2 * half, height: bottom - top + 32, rx: 5};
  shape(group, "rect", {class: isGap ? "reach" : "reach marked", ...reach});
  if (isGap) shape(group, "path", {class: "marked", d: `M${x} ${top - 7}l7 7l-7 7l-7 -7z`});
  if (mark.survivors) shape(group, "text", {class: "count", x: isGap ? x : x + 18, y: bottom + 24}, mark.survivors);
}

class CircuitView {
  constructor(pane, choose) {
    this.pane = pane;
    this.sheet = element(pane, "div", "", "sheet");
    this.labels = element(this.sheet, "div", "", "labels");
    this.svg = shape(this.sheet, "svg", {role: "none"});
    pane.addEventListener("scroll", () => this.drawIfMoved());
    addEventListener("resize", () => this.program && this.draw());
    pane.addEventListener("click", ({target}) => {
      const place = target.closest("[role=option]")?.dataset.spot;
      if (place) choose({place});
    });
  }

  show(program, chosen, operator) {
    if (program !== this.program) this.open(program);
    Object.assign(this, {chosen: new Set(chosen), operator});
    if (chosen.length) this.scrollTo(chosen[0].x, rowY(chosen[0].row));
    this.draw();
  }

  open(program) {
    this.program = program;
    this.columns = layOut(program);
    this.margin = Math.ceil(LETTER * Math.max(...program.qubits.map((name) => name.length)) + 14);
    this.labels.replaceChildren();
    for (const name of program.qubits) element(this.labels, "div", name);
    this.labels.style.cssText = `width: ${this.margin}px; padding-top: ${rowY(0) - ROW / 2}px; line-height: ${ROW}px`;
    this.sheet.style.cssText = `width: ${this.margin + columnX(this.columns.length)}px; height: ${rowY(program.qubits.length)}px`;
    this.pane.scrollTo(0, 0);
  }

  scrollTo(x, y) {
    const {pane} = this, width = pane.clientWidth - this.margin, height = pane.clientHeight;
    if (x < pane.scrollLeft + COLUMN / 2 || x > pane.scrollLeft + width - COLUMN) pane.scrollLeft = x - width / 2;
    if (y < pane.scrollTop + ROW / 2 || y > pane.scrollTop + height - ROW / 2) pane.scrollTop = y - height / 2;
  }

  drawIfMoved() {
    const {scrollLeft, scrollTop, clientWidth, clientHeight} = this.pane, [left, top] = this.drawnAt;
    if (Math.abs(scrollLeft - left) > clientWidth / 2 || Math.abs(scrollTop - top) > clientHeight / 2) this.draw();
  }

  draw() {
    const {svg, program, pane: {scrollLeft, scrollTop, clientWidth, clientHeight}} = this;
    this.drawnAt = [scrollLeft, scrollTop];
    const left = Math.max(0, scrollLeft - clientWidth), right = Math.min(scrollLeft + 2 * clientWidth, columnX(this.columns.length));
    const top = Math.max(0, scrollTop - clientHeight), bottom = Math.min(scrollTop + 2 * clientHeight, rowY(program.qubits.length));
    svg.replaceChildren();
    svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
    svg.style.cssText = `left: ${this.margin + left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
    const isNear = (each) => rowY(each.bottom) >= top && rowY(each.top) <= bottom;
    const columns = this.columns.slice(Math.floor(left / COLUMN), Math.ceil(right / COLUMN) + 1);
    for (const spot of columns.flatMap((each) => each.spots).filter(isNear)) {
      const mark = markOf(spot.counts, this.operator);
      if (mark.kind) drawSpot(svg, spot, nameOfSpot(spot, program), mark, this.chosen.has(spot));
    }
    program.qubits.forEach((_, row) => {
      if (isNear({top: row, bottom: row})) shape(svg, "path", {class: "wire", d: `M${left} ${rowY(row)}H${right}`});
    });
    for (const operation of columns.flatMap((each) => each.operations).filter(isNear)) drawOperation(svg, operation);
  }
}
