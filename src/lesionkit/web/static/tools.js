// What a stroke on the photo does. Each tool is made from the workspace that it edits.

import { ask, byId, shape } from "./dom.js";
import { showError } from "./notice.js";
import { area, distance, distanceTo, length, pulled, spliced, subdivided } from "./polygon.js";

// In screen pixels, so that zooming in makes every edit finer.
const PULL_REACH_PX = 70;
const GRIP_PX = 40;
const SNAP_PX = 24;
const SLIP_PX = 4;
const STEP_PX = 3;
// A stroke is a loop when the gap between its ends is less than this share of its length.
const LOOP_OPENNESS = 0.2;
const STILL_OPEN = "That line is still open. Draw all the way round, or begin and end on the outline.";

const sketch = (...shapes) => byId("viewer-sketch").replaceChildren(...shapes);
const clear = () => sketch();

export const draftRing = (ring) => shape("polygon", { class: "draft", points: ring.join(" ") });

export const rulerMarks = (points) => [
  shape("polyline", { class: "ruler", points: points.join(" ") }),
  ...points.map((point) => shape("path", { class: "ruler-end", d: `M${point}h0` })),
];

function pick(workspace) {
  return {
    hint: "Click the lesion that you want outlined.",
    release: (point) => workspace.change({ point, outline: null }),
  };
}

function adjust(workspace) {
  let ring, grip, pixel;
  const moved = (point) => pulled(ring, grip, point, PULL_REACH_PX * pixel);
  return {
    hint: "Drag the outline to where the border is. Zoom in for finer changes.",
    drags: true,
    press(point) {
      pixel = workspace.viewer.pixel;
      ring = workspace.outline && subdivided(workspace.outline, STEP_PX * pixel);
      if (ring && distanceTo(ring, point) > GRIP_PX * pixel) ring = null;
      grip = point;
    },
    move(point) {
      if (ring) sketch(draftRing(moved(point)));
    },
    release(point) {
      clear();
      // A stray tap is no correction.
      if (distance(point, grip) < SLIP_PX * pixel) return;
      if (ring) workspace.change({ outline: moved(point) });
      else showError({ message: "Nothing moved: begin the drag on the outline." });
    },
    cancel: clear,
  };
}

function draw(workspace) {
  let stroke;
  return {
    hint: "Draw round the lesion for a new outline, or from border to border to redraw that stretch.",
    drags: true,
    press(point) {
      stroke = [point];
    },
    move(point) {
      if (distance(point, stroke.at(-1)) >= STEP_PX * workspace.viewer.pixel) stroke.push(point);
      sketch(shape("polyline", { class: "draft", points: stroke.join(" ") }));
    },
    release() {
      clear();
      const snap = SNAP_PX * workspace.viewer.pixel;
      const ring = workspace.outline && subdivided(workspace.outline, snap / 8);
      if (length(stroke) < snap) return;
      const openness = distance(stroke[0], stroke.at(-1)) / length(stroke);
      const onBorder = ring && [stroke[0], stroke.at(-1)].every((end) => distanceTo(ring, end) < snap);
      if (onBorder && openness > LOOP_OPENNESS) workspace.change({ outline: spliced(ring, stroke) });
      else if (openness > 2 * LOOP_OPENNESS) showError({ message: STILL_OPEN });
      else if (area(stroke) < snap ** 2 / 4) showError({ message: "That outline is too small. Zoom in, and draw it again." });
      else workspace.change({ outline: stroke });
    },
    cancel: clear,
  };
}

function ruler(workspace) {
  let first = null;
  let grip = null;
  const apart = (a, b) => distance(a, b) > SNAP_PX * workspace.viewer.pixel;
  const mark = (point) => {
    [first, grip] = [point, null];
    sketch(...rulerMarks(point ? [point] : []));
  };
  return {
    hint: "Click two marks on the ruler, as far apart as you can, or drag between them. A second click drops a mark.",
    press(point) {
      grip = point;
    },
    move(point) {
      if (apart(grip, point)) sketch(...rulerMarks([grip, point]));
    },
    async release(point) {
      const start = grip && apart(grip, point) ? grip : first;
      if (!start || !apart(start, point)) return mark(start ? null : point);
      const ends = [start, point];
      mark(null);
      sketch(...rulerMarks(ends));
      const lengthMm = await ask(byId("ruler-dialog"));
      clear();
      if (lengthMm) workspace.change({ ruler: { ends, lengthMm }, mmPerPixel: null });
    },
    cancel: () => mark(first),
    forget: () => mark(null),
  };
}

/** A fresh tool by name, or null for moving the photo. */
export function makeTool(name, workspace) {
  clear();
  return { pick, adjust, draw, ruler }[name]?.(workspace) ?? null;
}
