// The geometry of correcting an outline. A point is [x, y]; a ring is a closed list of points.

const MOST_ADDED_POINTS = 2000;

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const length = (line) => line.slice(1).reduce((sum, point, i) => sum + distance(point, line[i]), 0);

function nearestIndex(ring, point) {
  let best = 0;
  ring.forEach((candidate, i) => {
    if (distance(candidate, point) < distance(ring[best], point)) best = i;
  });
  return best;
}

export const distanceTo = (ring, point) => distance(ring[nearestIndex(ring, point)], point);

export function area(ring) {
  let twice = 0;
  ring.forEach(([x, y], i) => {
    const [nextX, nextY] = ring[(i + 1) % ring.length];
    twice += x * nextY - nextX * y;
  });
  return Math.abs(twice) / 2;
}

/** The same ring with points added, so that no side is longer than `step`. */
export function subdivided(ring, step) {
  const longest = Math.max(step, length([...ring, ring[0]]) / MOST_ADDED_POINTS);
  return ring.flatMap((from, i) => {
    const to = ring[(i + 1) % ring.length];
    const parts = Math.max(1, Math.ceil(distance(from, to) / longest));
    return Array.from({ length: parts }, (_, k) => from.map((v, axis) => v + ((to[axis] - v) * k) / parts));
  });
}

/** Move the border nearest `grip` as far as `target` is from it. Its neighbours follow less and less, up to `reach` along it. */
export function pulled(ring, grip, target, reach) {
  const start = nearestIndex(ring, grip);
  const along = [0];
  ring.forEach((point, i) => along.push(along[i] + distance(point, ring[(i + 1) % ring.length])));
  const perimeter = along.at(-1);
  // The far side always stays put, however small the lesion is on the screen.
  const limit = Math.min(reach, perimeter / 4);
  return ring.map((point, i) => {
    const oneWay = Math.abs(along[i] - along[start]);
    const share = Math.min(oneWay, perimeter - oneWay, limit) / limit;
    const weight = (1 + Math.cos(Math.PI * share)) / 2;
    return point.map((v, axis) => v + weight * (target[axis] - grip[axis]));
  });
}

/** Replace the stretch of border between the ends of `stroke`, keeping the side with the larger area. */
export function spliced(ring, stroke) {
  const first = nearestIndex(ring, stroke[0]);
  const last = nearestIndex(ring, stroke.at(-1));
  const [forward, backward] = [1, -1].map((step) => {
    const joined = [...stroke];
    for (let i = last; i !== first; i = (i + step + ring.length) % ring.length) joined.push(ring[i]);
    return joined;
  });
  return area(forward) >= area(backward) ? forward : backward;
}
