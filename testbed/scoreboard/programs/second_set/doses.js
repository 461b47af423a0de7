// doses.js source|argument: fits a dose-response formula, with each guess in its source or passed.
const { writeSync } = require("fs");

const formula = "bottom + (top - bottom) / (1 + Math.pow(half / dose, slope))";
const doses = Array.from({ length: 24 }, (_, i) => 0.01 * 1.5 ** i);
const general = new Function("dose", "{ bottom, top, half, slope }", `return ${formula}`);

function model(guess) {
  if (process.argv[2] === "argument") return (dose) => general(dose, guess);
  return new Function("dose", `return ${formula.replace(/bottom|top|half|slope/g, (n) => guess[n])}`);
}

for (let best = Infinity; ; writeSync(1, "1\n"))
  for (let i = 0; i < 2000; i++) {
    const [bottom, top, half, slope] = [1, 2, 5, 3].map((most) => most * Math.random());
    const response = model({ bottom, top, half, slope });
    best = Math.min(best, doses.reduce((sum, d) => sum + (response(d) - d / (1 + d)) ** 2, 0));
  }
