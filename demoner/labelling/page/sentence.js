// The sentence being labelled: its spans, the selection, and how both are drawn.
// A span or a selection is a range of pieces, so the page never counts characters.

export function element(tag, text = "", hue = null) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (hue !== null) made.style.setProperty("--hue", hue);
  return made;
}

export class Sentence {
  constructor(root, hueOf) {
    Object.assign(this, { root, hueOf, pieces: [], spans: [], history: [], anchor: 0, cursor: 0 });
    const pieceAt = (event) => Number(event.target.dataset.piece ?? NaN);
    let isDragging = false;
    root.addEventListener("pointerdown", (event) => {
      if (Number.isNaN(pieceAt(event))) return;
      event.target.releasePointerCapture(event.pointerId); // A touch would stay on its first piece.
      isDragging = true;
      this.select(event.shiftKey ? this.anchor : pieceAt(event), pieceAt(event));
    });
    root.addEventListener("pointerover", (event) => {
      if (isDragging && !Number.isNaN(pieceAt(event))) this.select(this.anchor, pieceAt(event));
    });
    addEventListener("pointerup", () => (isDragging = false));
  }

  show({ pieces, spans }) {
    Object.assign(this, { pieces, spans, history: [], anchor: 0, cursor: 0 });
    this.draw();
  }

  // One piece inside an entity stands for the whole entity.
  get selection() {
    const [first, last] = [this.anchor, this.cursor].sort((a, b) => a - b);
    return (first === last && this.spanAt(first)) || { first, last };
  }

  get answer() {
    return this.spans.map((span) => [this.pieces[span.first].start, this.pieces[span.last].end, span.label]);
  }

  spanAt(piece) {
    return this.spans.find((span) => span.first <= piece && piece <= span.last);
  }

  select(anchor, cursor) {
    Object.assign(this, { anchor, cursor });
    const { first, last } = this.selection;
    for (const node of this.root.querySelectorAll("span")) {
      // A gap lies half way between its two pieces.
      const at = Number(node.dataset.piece ?? node.dataset.before - 0.5);
      node.classList.toggle("selected", first <= at && at <= last);
    }
  }

  move(rightwards, extend) {
    const isLeftToRight = getComputedStyle(this.root).direction === "ltr";
    const step = rightwards === isLeftToRight ? 1 : -1;
    const from = extend ? this.cursor : this.selection[step > 0 ? "last" : "first"];
    const to = Math.max(0, Math.min(this.pieces.length - 1, from + step));
    this.select(extend ? this.anchor : to, to);
  }

  // With no label, this only removes what the selection touches.
  mark(label) {
    if (!this.pieces.length) return;
    const { first, last } = this.selection;
    this.history.push(this.spans);
    this.spans = this.spans.filter((span) => span.last < first || last < span.first);
    if (label) this.spans.push({ first, last, label, suggested: false });
    this.anchor = this.cursor = last;
    this.draw();
  }

  undo() {
    this.spans = this.history.pop() ?? this.spans;
    this.draw();
  }

  draw() {
    this.root.replaceChildren();
    let parent = this.root;
    this.pieces.forEach((piece, index) => {
      const gap = element("span", piece.gap);
      const word = element("span", piece.text);
      const span = this.spanAt(index);
      gap.dataset.before = index;
      word.dataset.piece = index;
      parent.append(gap);
      if (span?.first === index) {
        parent = this.root.appendChild(element("mark", "", this.hueOf(span.label)));
        parent.dataset.label = span.label;
        parent.classList.toggle("suggested", span.suggested);
      }
      parent.append(word);
      if (span?.last === index) parent = this.root;
    });
    this.select(this.anchor, this.cursor);
  }
}
