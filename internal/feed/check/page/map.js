// The drawing of the map.

const dotSize = 8; // in pixels: the smallest box that a pointer can hit
const crowd = 300; // more outlines than this hide each other

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// ExtentMap draws shapes on one canvas, and marks on another above it, so that
// moving the pointer never redraws them all.
class ExtentMap {
  constructor(base, overlay) {
    this.base = base;
    this.overlay = overlay;
  }

  // draw shows the area, with the chosen shapes in full and the others faintly.
  draw(area, chosen, others) {
    this.fit(area);
    this.overlayPen = this.blank(this.overlay);
    const pen = this.blank(this.base);
    const coast = this.coast();
    pen.fillStyle = colour("sea");
    pen.fillRect(...this.pixels(globe));
    pen.fillStyle = colour("land");
    pen.fill(coast);
    this.drawShapes(pen, others, 0.22);
    const crowded = this.drawShapes(pen, chosen, 1);
    Object.assign(pen, { globalAlpha: crowded ? 0.8 : 0.25, strokeStyle: colour("ink"), lineWidth: 0.75, lineJoin: "round" });
    pen.stroke(coast);
    pen.strokeRect(...this.pixels(globe));
    pen.globalAlpha = 1;
    this.drawGraticule(pen);
  }

  // mark outlines some shapes, pins the chosen place and shows the keyboard's cursor.
  mark({ shapes = [], place, cursor }) {
    const pen = this.overlayPen;
    const marks = new Path2D();
    for (const shape of shapes) marks.rect(...this.pixels(shape, 12));
    if (cursor) marks.addPath(new Path2D(`M${cursor.x} ${cursor.y}m-12 0h9m6 0h9m-12 -12v9m0 6v9`));
    const pin = new Path2D(place && `M${this.x(place.longitude)} ${this.y(place.latitude)}l-6 -12a7 7 0 1 1 12 0z`);
    pen.clearRect(0, 0, this.width, this.height);
    for (const [strokeStyle, lineWidth] of [["white", 5], [colour("ink"), 2]]) {
      Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" });
      pen.stroke(marks);
      pen.stroke(pin);
    }
    pen.fillStyle = colour("ink");
    pen.fill(pin);
  }

  x(longitude) { return this.width / 2 + (longitude - this.longitude) * this.scale; }
  y(latitude) { return this.height / 2 - (latitude - this.latitude) * this.scale; }

  // placeAt returns the place under a point of the canvas.
  placeAt({ x, y }) {
    return {
      longitude: this.longitude + (x - this.width / 2) / this.scale,
      latitude: this.latitude - (y - this.height / 2) / this.scale,
      least: dotSize / this.scale,
    };
  }

  fit({ west, south, east, north }) {
    this.width = Math.max(this.base.clientWidth, 100);
    this.height = Math.max(this.base.clientHeight, 100);
    this.longitude = (west + east) / 2;
    this.latitude = (south + north) / 2;
    this.scale = Math.min(0.92 * this.width / Math.max(east - west, 2), 0.88 * this.height / Math.max(north - south, 1));
  }

  blank(canvas) {
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  // pixels returns a shape's x, y, width and height, of at least the size given.
  pixels(shape, least = 0) {
    const { west, south, east, north } = grown(shape, least / this.scale);
    return [this.x(west), this.y(north), (east - west) * this.scale, (north - south) * this.scale].map(Math.round);
  }

  coast() {
    const path = new Path2D();
    path.addPath(new Path2D(landPath), new DOMMatrix().translate(this.x(0), this.y(0)).scale(this.scale));
    return path;
  }

  drawGraticule(pen) {
    const step = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 45].find((step) => step * this.scale >= 48) ?? 90;
    const from = this.placeAt({ x: 24, y: this.height - 20 });
    const to = this.placeAt({ x: this.width - 28, y: 12 });
    const first = (value) => Math.ceil(value / step) * step;
    const line = (...rectangle) => {
      pen.fillStyle = "rgb(90 110 130 / 0.12)";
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
    for (let latitude = first(from.latitude); latitude < to.latitude; latitude += step) {
      line(0, this.y(latitude), this.width, 1);
      label(latitude, 90, 3, this.y(latitude) - 3);
    }
  }

  // drawShapes draws a box once however many records share it, and wrong ones on
  // top. Areas and dots are each shaded if there are too many to draw, which it reports.
  drawShapes(pen, shapes, opacity) {
    let crowded = false;
    for (const severity of ["sound", "warning", "error"]) {
      const dot = severity === "sound" ? 4 : dotSize;
      const [areas, dots] = [new Map(), new Map()];
      for (const shape of shapes.filter((shape) => shape.severity === severity)) {
        const at = this.pixels(shape, dot);
        (Math.max(at[2], at[3]) > dot ? areas : dots).set(at.join(), at);
      }
      Object.assign(pen, { strokeStyle: colour(severity), fillStyle: colour(severity), lineWidth: dot / 4, globalAlpha: opacity });
      const manyDots = dots.size * dot * dot > this.width * this.height / 20;
      if (areas.size > crowd) this.shade(pen, areas.values(), 0.1, 0.36);
      else for (const [x, y, width, height] of areas.values()) pen.strokeRect(x + 0.5, y + 0.5, width, height);
      if (manyDots) this.shade(pen, dots.values(), 0.2, 0.45);
      else for (const at of dots.values()) pen.fillRect(...at);
      crowded ||= manyDots || areas.size > crowd;
    }
    return crowded;
  }

  // shade fills rectangles with the pen's colour, from the opacity lightest where
  // there is one to darkest where most overlap. It marks only their corners and
  // then sums, so the time does not depend on their size.
  shade(pen, rectangles, lightest, darkest) {
    const [columns, rows] = [this.width + 1, this.height + 1];
    const depths = new Int32Array(columns * rows);
    for (const [x, y, width, height] of rectangles) {
      const [left, right] = [x, x + width].map((side) => clamp(side, 0, this.width));
      const [top, bottom] = [y, y + height].map((side) => clamp(side, 0, this.height) * columns);
      depths[top + left]++;
      depths[top + right]--;
      depths[bottom + left]--;
      depths[bottom + right]++;
    }
    let deepest = 2;
    for (let i = 0, inRow = 0; i < depths.length; i++) {
      inRow += depths[i];
      depths[i] = inRow + (i < columns ? 0 : depths[i - columns]);
      deepest = Math.max(deepest, depths[i]);
    }
    const mask = new ImageData(columns, rows);
    for (let i = 0; i < depths.length; i++) {
      if (depths[i]) mask.data[4 * i + 3] = 255 * (lightest + (darkest - lightest) * Math.sqrt((depths[i] - 1) / (deepest - 1)));
    }
    const layer = new OffscreenCanvas(columns, rows).getContext("2d");
    layer.putImageData(mask, 0, 0);
    Object.assign(layer, { globalCompositeOperation: "source-in", fillStyle: pen.fillStyle });
    layer.fillRect(0, 0, columns, rows);
    pen.drawImage(layer.canvas, 0, 0);
  }
}
