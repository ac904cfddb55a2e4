from pathlib import Path

from tests.support.needs import needs_programs

MARKUP = "</script><img src=x onerror=alert(1)>[x](y)|\x1b[31m"
STORED = Path(__file__).parents[1] / "stored"
PHONE = {"width": 375, "height": 740}

in_browser = needs_programs("chromium", why="The report's test")

# A word that is broken has boxes on two lines.
_BROKEN_WORDS = """() => {
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/[A-Za-z][A-Za-z_.]{2,30}/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def rows_of(table):
    """The text of each cell, by row."""
    return table.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )


def is_inside(inner, outer):
    box, frame = inner.bounding_box(), outer if isinstance(outer, dict) else outer.bounding_box()
    return all(
        frame.get(start, 0) - 1 <= box[start]
        and box[start] + box[size] <= frame.get(start, 0) + frame[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(_BROKEN_WORDS) == []
