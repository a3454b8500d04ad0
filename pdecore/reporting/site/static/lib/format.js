// Numbers and names as text.
"use strict";

Site.format = {
  number(value, digits = 3) {
    if (value === null) return "–";
    if (!Number.isFinite(value)) return "∞";
    const plain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 10 ** digits);
    const text = plain ? String(Number(value.toPrecision(digits))) : value.toExponential(digits - 1);
    return text.replace("e+", "e").replaceAll("-", "−");
  },
  percent: (share) => `${Math.round(100 * share)}%`,
  count: (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`,
  capital: (text) => text[0].toUpperCase() + text.slice(1),
  task: (run) => `${Site.format.capital(run.difficulty)}, seed ${run.seed}`,
  repeat: (run) => (run.repeat > 1 ? `, repeat ${run.repeat}` : ""),
};
