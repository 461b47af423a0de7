// basins.js: uses no MPI, and takes its share of a map of Newton's basins from the launcher's rank.
const { writeSync } = require("fs");

const rank = Number(process.env.PMI_RANK), ranks = Number(process.env.PMI_SIZE);
for (let row = rank; ; row += ranks) {
  let first = 0;
  for (let column = 0; column < 50000; column++) {
    let x = column / 25000 - 1, y = (row % 1000) / 1000 + 0.001;
    for (let step = 0; step < 40; step++) {
      const scale = 3 * (x * x + y * y) ** 2, across = (2 * x) / 3 + (x * x - y * y) / scale;
      y = (2 * y) / 3 - (2 * x * y) / scale;
      x = across;
    }
    first += x > 0;
  }
  writeSync(1, `${Math.min(1, first + 1)}\n`);
}
