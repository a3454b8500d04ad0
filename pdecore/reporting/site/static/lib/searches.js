// What the two pages of the solver study share.
"use strict";

{
  const { el, address, chart, legend } = Site;
  const COLOURS = ["#0173b2", "#d55e00", "#029e73", "#cc78bc", "#ca9161", "#de8f05", "#56b4e9"];
  const SPLITS = { validation: "best_baseline_validation", test: "best_baseline_rmse" };

  function colour(study, { kind, alias }) {
    const aliases = [...new Set(study.runs.map((run) => run.alias))];
    return kind === "control" ? "var(--faint)" : COLOURS[aliases.indexOf(alias) % COLOURS.length];
  }

  /** The best candidate so far, as steps over the trainings spent. */
  function steps(run, split) {
    const points = run.curve
      .map((round) => [round.trainings_so_far, round[`best_${split}_rmse`]])
      .filter(([, error]) => error !== null);
    return points.flatMap((point, k) => (k ? [[point[0], points[k - 1][1]], point] : [point]));
  }

  function curve(study, runs, split) {
    const dataset = study.datasets.find(({ name }) => name === runs[0].dataset);
    const series = runs
      .map((run) => ({ name: run.label, kind: "line", colour: colour(study, run), points: steps(run, split) }))
      .filter(({ points }) => points.length);
    const level = dataset[SPLITS[split]];
    return series.length > 0 && el("figure.card.padded", {},
      el("h3", {}, `The best candidate so far: ${split} RMSE`),
      legend([...new Map(series.map((one) => [one.name, one])).values()]),
      chart({
        label: `The ${split} RMSE of the best candidate so far, against the trainings spent.`,
        series,
        x: { title: "Trainings", finest: 1 },
        y: { finest: 1e-12 },
        rule: level === null ? undefined : { value: level, text: `${dataset.best_baseline}, the best baseline` },
      }));
  }

  Site.searches = {
    /** A designer's name. A label says so wherever no language model wrote the replies. */
    name: (study, run, href) => [
      Site.widgets.arm({ name: run.label, colour: colour(study, run) }, href),
      !run.sandboxed && [" ", el("span.tag.warning", {}, "no sandbox")],
    ],

    address: ({ search, dataset, label, repeat }) =>
      address("search", { search, dataset, designer: label, repeat: repeat > 1 && repeat }),

    curves: (study, runs) =>
      el("div.pair.spaced", {},
        curve(study, runs, "validation"), runs[0].test_curve && curve(study, runs, "test")),
  };
}
