// Line charts in SVG, drawn at the width that they are given so that their text never shrinks.
"use strict";

{
  const { el, svg, format } = Site;
  const MARGIN = { top: 10, right: 14, bottom: 40, left: 54 };
  const LOG_LIMIT = 18;

  const logOf = (value) => Math.max(-LOG_LIMIT, Math.min(LOG_LIMIT, Math.log10(value)));

  /** Round ticks that cover the values, with no step finer than `finest`. */
  function ticksOver(values, count, finest) {
    const low = values.reduce((a, b) => Math.min(a, b));
    const high = values.reduce((a, b) => Math.max(a, b));
    const rough = Math.max((high - low) / count, finest, 1e-3 * Math.abs(high));
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * (1 - 1e-9));
    let [first, last] = [Math.floor(low / step + 1e-6), Math.ceil(high / step - 1e-6)];
    if (first === last) [first, last] = [first - 1, last + 1];
    return Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step);
  }

  function axis(values, { log, finest = 0.01, text = (v) => format.number(v, 4) }, count, from, to) {
    const transform = log ? logOf : (value) => value;
    const known = values.map(transform).filter(Number.isFinite);
    const ticks = ticksOver(known.length ? known : [0], count, log ? 1 : finest);
    const place = (t) => from + ((to - from) * (t - ticks[0])) / (ticks.at(-1) - ticks[0]);
    const label = (t) => (log ? (t === 0 ? "1" : `1e${t}`.replace("-", "−")) : text(t));
    return { at: (value) => place(transform(value)), ticks: ticks.map((t) => [place(t), label(t)]) };
  }

  function marks({ points, kind, colour }, x, y) {
    const placed = points
      .filter(([, value]) => value !== null)
      .map(([a, b]) => [x.at(a), y.at(b)])
      .filter((point) => point.every(Number.isFinite));
    const dots = kind === "dots" || placed.length === 1;
    return svg("g", { class: `series ${kind}`, vars: { colour } },
      dots
        ? placed.map(([cx, cy]) => svg("circle", { cx, cy, r: kind === "dots" ? 4.5 : 2 }))
        : svg("polyline", { points: placed.join(" ") }));
  }

  function draw(width, { label, series, x: across, y: up, height = 280, rule, cover = [] }) {
    const points = [...series.flatMap((one) => one.points), ...cover].filter(([, v]) => v !== null);
    const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
    const heights = [...points.map(([, value]) => value), ...(rule ? [rule.value] : [])];
    const x = axis(points.map(([value]) => value), across, Math.max(2, width / 90), left, right);
    const y = axis(heights, up, height / 50, bottom, MARGIN.top);
    const level = (at, kind) => svg("line", { class: kind, x1: left, x2: right, y1: at, y2: at });
    return svg("svg", { width, height, role: "img", "aria-label": label },
      y.ticks.map(([at, text]) => [
        level(at, "grid"),
        svg("text", { x: left - 8, y: at + 4, "text-anchor": "end" }, text),
      ]),
      x.ticks.map(([at, text]) => svg("text", { x: at, y: bottom + 17, "text-anchor": "middle" }, text)),
      svg("text", { x: (left + right) / 2, y: height - 5, "text-anchor": "middle" }, across.title),
      series.map((one) => marks(one, x, y)),
      rule && [
        level(y.at(rule.value), "rule"),
        svg("text", { x: left + 4, y: y.at(rule.value) + 14 }, rule.text),
      ]);
  }

  /**
   * `series` are {name, points, colour, kind}; a kind is line, dashed, band or dots.
   * The axes also take in the points of `cover`, so that two charts can share their scales.
   */
  Site.chart = (options) => {
    const holder = el("div.chart", { vars: { height: `${options.height ?? 280}px` } });
    new ResizeObserver(([{ contentRect }], observer) => {
      if (!holder.isConnected) observer.disconnect();
      else if (contentRect.width) holder.replaceChildren(draw(contentRect.width, options));
    }).observe(holder);
    return holder;
  };

  Site.legend = (series) =>
    el("ul.legend", {},
      series.map(({ name, kind, colour }) =>
        el("li", {},
          svg("svg", { width: 26, height: 12, "aria-hidden": "true" },
            svg("g", { class: `series ${kind}`, vars: { colour } },
              kind === "dots"
                ? svg("circle", { cx: 13, cy: 6, r: 4.5 })
                : svg("polyline", { points: "1,6 25,6" }))),
          name)));
}
