// What a stroke on the photo does. Each tool is made from the workspace that it edits.

import { ask, byId, shape } from "./dom.js";
import { area, distance, distanceTo, length, pulled, spliced, subdivided } from "./polygon.js";

// In screen pixels, so that zooming in makes every edit finer.
const PULL_REACH_PX = 70;
const SNAP_PX = 24;
const STEP_PX = 3;
// A stroke is a loop when the gap between its ends is less than this share of its length.
const LOOP_OPENNESS = 0.2;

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
      grip = point;
    },
    move(point) {
      if (ring) sketch(draftRing(moved(point)));
    },
    release(point) {
      clear();
      // A stray tap is no correction.
      if (ring && distance(point, grip) >= pixel) workspace.change({ outline: moved(point) });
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
      const openness = distance(stroke[0], stroke.at(-1)) / length(stroke);
      const onBorder = ring && [stroke[0], stroke.at(-1)].every((end) => distanceTo(ring, end) < snap);
      if (onBorder && openness > LOOP_OPENNESS && length(stroke) > snap) workspace.change({ outline: spliced(ring, stroke) });
      else if (openness < 2 * LOOP_OPENNESS && area(stroke) > snap ** 2 / 4) workspace.change({ outline: stroke });
    },
    cancel: clear,
  };
}

function ruler(workspace) {
  let first = null;
  return {
    hint: "Click two marks on the ruler in the photo, as far apart as you can.",
    async release(point) {
      if (!first) return sketch(...rulerMarks([(first = point)]));
      if (distance(first, point) < STEP_PX * workspace.viewer.pixel) return;
      const ends = [first, point];
      first = null;
      sketch(...rulerMarks(ends));
      const lengthMm = await ask(byId("ruler-dialog"));
      clear();
      if (lengthMm) workspace.change({ ruler: { ends, lengthMm }, mmPerPixel: null });
    },
  };
}

/** A fresh tool by name, or null for moving the photo. */
export function makeTool(name, workspace) {
  clear();
  return { pick, adjust, draw, ruler }[name]?.(workspace) ?? null;
}
