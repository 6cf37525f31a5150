// The F1 of each tagger's suggestions, against the number of sentences that it was trained on.

const [LEFT, RIGHT, TOP, BOTTOM] = [26, 228, 8, 102];

export function drawCurve(svg, points) {
  function add(tag, attributes, text = "") {
    const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
  }
  const most = Math.max(30, ...points.map((point) => point.trained_on));
  const x = (size) => LEFT + ((RIGHT - LEFT) * size) / most;
  const y = (f1) => BOTTOM - (BOTTOM - TOP) * f1;
  svg.replaceChildren();
  for (const f1 of [0, 0.5, 1]) {
    add("line", { x1: LEFT, x2: RIGHT, y1: y(f1), y2: y(f1) });
    add("text", { x: LEFT - 5, y: y(f1) + 3, "text-anchor": "end" }, 100 * f1);
  }
  for (const size of [0, most]) add("text", { x: x(size), y: BOTTOM + 14, "text-anchor": "middle" }, size);
  add("text", { x: x(most / 2), y: BOTTOM + 26, "text-anchor": "middle" }, "F1, by sentences trained on");
  add("polyline", { points: points.map((point) => `${x(point.trained_on)},${y(point.f1)}`).join(" ") });
  for (const point of points) {
    add("circle", { cx: x(point.trained_on), cy: y(point.f1), r: Math.min(5, 1.5 + point.sentences / 4) });
  }
}
