// kinetics.js: makes a function of a rate law's text once, and integrates it for many constants.
const { writeSync } = require("fs");
const rate = new Function("level", "half", "return 1 - 2 * level / (half + level)");

function steadyLevel(half) {
  let level = 0;
  for (let step = 0; step < 2e6; step++) level += 1e-4 * rate(level, half);
  return level;
}

while (steadyLevel(0.1 + Math.random()) > 0) writeSync(1, "1\n");
