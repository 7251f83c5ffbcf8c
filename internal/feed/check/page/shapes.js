// Geometry in degrees. A shape is a rectangle that does not cross the antimeridian.

const globe = { west: -180, south: -90, east: 180, north: 90 };

// Projected coordinates and fill values would shrink the globe to a dot, so they
// are drawn at these limits.
const limits = { west: -200, south: -105, east: 365, north: 105 };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// shapesOf returns what to draw for a box: two parts if it crosses the antimeridian.
function shapesOf(box) {
  const [west, east] = [box.west, box.east].map((side) => clamp(side, limits.west, limits.east));
  const [south, north] = [Math.min(box.south, box.north), Math.max(box.south, box.north)]
    .map((side) => clamp(side, limits.south, limits.north));
  const seam = west > 180 && east >= 0 ? 360 : 180; // longitudes from 0 to 360 wrap at Greenwich
  const spans = west > east && west <= seam && east >= seam - 360
    ? [[west, seam], [seam - 360, east]]
    : [[Math.min(west, east), Math.max(west, east)]];
  return spans.map(([west, east]) => ({ west, south, east, north, severity: box.severity ?? "sound" }));
}

const union = (a, b) => ({
  west: Math.min(a.west, b.west), south: Math.min(a.south, b.south),
  east: Math.max(a.east, b.east), north: Math.max(a.north, b.north),
});

// grown returns a shape that is at least this wide and high, about the same centre.
function grown({ west, south, east, north }, least) {
  const x = Math.max(least - (east - west), 0) / 2;
  const y = Math.max(least - (north - south), 0) / 2;
  return { west: west - x, south: south - y, east: east + x, north: north + y };
}

// covers reports whether a click at a place hits a shape. Only a shape smaller
// than place.least, and so too small to hit, is taken for larger than it is.
function covers(shape, { longitude, latitude, least }) {
  const { west, south, east, north } = grown(shape, least);
  return west <= longitude && longitude <= east && south <= latitude && latitude <= north;
}

function position({ longitude, latitude, least }) {
  const digits = least < 0.5 ? 2 : 1;
  return `${Math.abs(latitude).toFixed(digits)}°${latitude < 0 ? "S" : "N"} ` +
    `${Math.abs(longitude).toFixed(digits)}°${longitude < 0 ? "W" : "E"}`;
}
