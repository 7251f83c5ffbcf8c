const globe = { west: -180, south: -90, east: 180, north: 90 };

// Projected coordinates and fill values would shrink the globe to a dot, so they
// are drawn at these limits.
const limits = { west: -220, south: -125, east: 365, north: 125 };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// rectangles returns what to draw for a box: two parts if it crosses the antimeridian.
function rectangles(box) {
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

// ExtentMap draws rectangles on one canvas and highlights on another above it,
// so that moving the pointer never redraws them all.
class ExtentMap {
  constructor(base, overlay) {
    this.base = base;
    this.overlay = overlay;
  }

  draw(shapes, zoomed) {
    this.fit(zoomed && shapes.length ? shapes.reduce(union) : shapes.reduce(union, globe));
    this.pen = this.blank(this.overlay);
    const pen = this.blank(this.base);
    this.drawGlobe(pen);
    this.drawGraticule(pen);
    for (const severity of ["sound", "warning", "error"]) {
      this.drawShapes(pen, shapes.filter((shape) => shape.severity === severity), severity);
    }
  }

  highlight(shapes) {
    this.pen.clearRect(0, 0, this.width, this.height);
    Object.assign(this.pen, { strokeStyle: colour("ink"), lineWidth: 2.5 });
    for (const shape of shapes) this.pen.strokeRect(...this.pixels(shape, 12));
  }

  // placeAt returns the position under a point of the canvas, and how many
  // degrees from it still count as a hit.
  placeAt(x, y) {
    return {
      longitude: this.longitude + (x - this.width / 2) / this.scale,
      latitude: this.latitude - (y - this.height / 2) / this.scale,
      reach: 4 / this.scale,
    };
  }

  fit({ west, south, east, north }) {
    const margin = 56;
    this.width = Math.max(this.base.clientWidth, 2 * margin);
    this.height = Math.max(this.base.clientHeight, 2 * margin);
    this.longitude = (west + east) / 2;
    this.latitude = (south + north) / 2;
    this.scale = Math.min(
      (this.width - margin) / Math.max(east - west, 2),
      (this.height - margin) / Math.max(north - south, 1));
  }

  blank(canvas) {
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  x(longitude) { return this.width / 2 + (longitude - this.longitude) * this.scale; }
  y(latitude) { return this.height / 2 - (latitude - this.latitude) * this.scale; }

  // pixels places a rectangle on the canvas, grown if need be so that it shows.
  pixels({ west, south, east, north }, least) {
    const width = Math.max((east - west) * this.scale, least);
    const height = Math.max((north - south) * this.scale, least);
    return [this.x((west + east) / 2) - width / 2, this.y((south + north) / 2) - height / 2, width, height].map(Math.round);
  }

  drawGlobe(pen) {
    pen.fillStyle = colour("wash");
    pen.fillRect(0, 0, this.width, this.height);
    pen.fillStyle = colour("sea");
    pen.fillRect(...this.pixels(globe, 0));
    pen.fillStyle = colour("land");
    for (const ring of land) {
      pen.beginPath();
      for (const [longitude, latitude] of ring) pen.lineTo(this.x(longitude), this.y(latitude));
      pen.fill();
    }
    pen.strokeStyle = colour("muted");
    pen.strokeRect(...this.pixels(globe, 0));
  }

  drawGraticule(pen) {
    const step = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 45].find((step) => step * this.scale >= 48) ?? 90;
    const from = this.placeAt(0, this.height);
    const to = this.placeAt(this.width, 0);
    const first = (value) => Math.ceil(value / step) * step;
    const line = (...rectangle) => {
      pen.fillStyle = "rgb(90 110 130 / 0.14)";
      pen.fillRect(...rectangle.map(Math.round));
    };
    const label = (value, limit, x, y) => {
      pen.fillStyle = colour(Math.abs(value) > limit ? "error" : "muted");
      pen.fillText(`${value}°`, x, y);
    };
    pen.font = "11px sans-serif";
    for (let longitude = first(from.longitude); longitude < to.longitude; longitude += step) {
      line(this.x(longitude), 0, 1, this.height);
      label(longitude, 180, this.x(longitude) + 3, this.height - 5);
    }
    for (let latitude = first(from.latitude + 24 / this.scale); latitude < to.latitude; latitude += step) {
      line(0, this.y(latitude), this.width, 1);
      label(latitude, 90, 3, this.y(latitude) - 3);
    }
  }

  // A box is drawn once however many records share it, and strongly enough that
  // a lone one far from the rest shows.
  drawShapes(pen, shapes, severity) {
    const sound = severity === "sound";
    const dot = sound ? 4 : 8;
    const distinct = new Map(shapes.map((shape) => this.pixels(shape, dot)).map((at) => [at.join(), at]));
    const crowded = distinct.size > 300;
    Object.assign(pen, { strokeStyle: colour(severity), fillStyle: colour(severity), lineWidth: sound || crowded ? 1 : 2 });
    for (const [x, y, width, height] of distinct.values()) {
      const isDot = width === dot && height === dot;
      if (isDot || !sound && !crowded) {
        pen.globalAlpha = isDot ? 0.9 : 0.08;
        pen.fillRect(x, y, width, height);
      }
      pen.globalAlpha = sound ? 0.7 : 1;
      if (!isDot) pen.strokeRect(x + 0.5, y + 0.5, width, height);
    }
  }
}
