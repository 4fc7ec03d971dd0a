/** The settings' named choices, in plain words. */

/** @typedef {Record<string, { name: string, help: string }>} Menu */

/** @type {Menu} */
export const NOISES = {
  auto: { name: "Automatic", help: "" },
  normal: { name: "Normal", help: "Every point counts in full, even a wild one." },
  student: { name: "With wild points", help: "Far-off points count for little (Student’s t)." },
  proportional: {
    name: "Proportional to y",
    help: "A share of the curve’s height. It takes the place of errors in y.",
  },
};

/** @type {Menu} */
export const BAR_USES = {
  auto: { name: "Checked against the scatter", help: "" },
  exact: { name: "Taken as exact", help: "The bars are the noise, whatever the scatter says." },
  relative: { name: "Scaled to the scatter", help: "One factor on all the bars is fitted." },
};

/** @type {Menu} */
export const SAMPLERS = {
  adaptive: {
    name: "Adaptive (recommended)",
    help: "Tunes itself to the points, in any units.",
  },
  classic: {
    name: "Classic random walk",
    help: "Small steps from zero. Suits x and y from 0 to 10.",
  },
  prior: {
    name: "Guesses from the prior",
    help: "Tries random lines near zero. Suits a few points.",
  },
  jump: {
    name: "Jumps between degrees",
    help: "A degree’s probability is its share of the visits.",
  },
};
