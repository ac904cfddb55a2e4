// A program's text, with its lines marked. Of a long one, only the lines near the view exist.

const LINE_HEIGHT = 22, LINES_AROUND = 400, LONGEST_LINE = 500;
const MARKS = {killed: "✓", equivalent: "=", unscored: "–", "": ""};

class SourceView {
  constructor(pane, choose) {
    this.pane = pane;
    this.sheet = element(pane, "div", "", "sheet");
    pane.addEventListener("scroll", () => {
      const top = pane.scrollTop / LINE_HEIGHT;
      if (Math.abs(top - this.drawnAt) > LINES_AROUND / 2) this.draw();
    });
    pane.addEventListener("click", ({target}) => {
      const line = target.closest("[role=option]")?.dataset.line;
      if (line && getSelection().isCollapsed) choose({file: this.file, line});
    });
  }

  show(program, file, chosenLine, operator) {
    const isNew = program !== this.program || file !== this.file;
    Object.assign(this, {program, file, chosenLine, operator});
    this.sheet.style.height = `${program.files[file].lines.length * LINE_HEIGHT}px`;
    const {pane} = this, line = chosenLine ?? (isNew ? firstMarked(program, file)?.line : 0), top = (line - 1) * LINE_HEIGHT;
    if (isNew) pane.scrollTo(0, 0);
    const isInView = top >= pane.scrollTop && top + LINE_HEIGHT <= pane.scrollTop + pane.clientHeight;
    if (line && !isInView) pane.scrollTop = top - pane.clientHeight / 2;
    this.draw();
  }

  draw() {
    const {lines} = this.program.files[this.file];
    this.drawnAt = Math.floor(this.pane.scrollTop / LINE_HEIGHT);
    const first = Math.max(0, this.drawnAt - LINES_AROUND), rows = new DocumentFragment();
    lines.slice(first, this.drawnAt + LINES_AROUND).forEach((text, index) => this.drawLine(rows, first + index + 1, text));
    this.sheet.style.paddingTop = `${first * LINE_HEIGHT}px`;
    this.sheet.style.setProperty("--digits", String(lines.length).length);
    this.sheet.replaceChildren(rows);
  }

  drawLine(parent, line, text) {
    const mark = markOf(this.program.lines.get(`${this.file}:${line}`)?.counts ?? [], this.operator);
    const row = element(parent, "div", "", `line ${mark.kind}`), gutter = element(row, "span", "", "gutter");
    element(gutter, "span", line, "number");
    element(gutter, "span", mark.survivors || MARKS[mark.kind], "mark");
    element(row, "code", text.slice(0, LONGEST_LINE));
    if (text.length > LONGEST_LINE) element(row, "i", ` [… ${number(text.length - LONGEST_LINE)} characters cut]`);
    if (!mark.kind) return;
    Object.assign(row, {role: "option", title: `Line ${line}: ${mark.words}`, ariaSelected: String(line === this.chosenLine)});
    row.dataset.line = line;
  }
}
