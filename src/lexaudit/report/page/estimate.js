// The flip rate under marks that are not yet applied. This follows gate/correction.py and
// gate/estimate.py, which also supply its terms. A browser test holds the two together.
const DRAWS = 600;

const logit = (chance) => Math.log(chance / (1 - chance));
const expit = (odds) => 1 / (1 + Math.exp(-odds));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const dot = (first, second) => sum(first.map((number, at) => number * second[at]));
const normalBelow = (z) => expit(1.5976 * z + 0.070566 * z ** 3);

// The sampled flips that speak for the rest: each sample's start, as far as it has few gaps.
function evidence() {
  const seen = new Map();
  for (const { drift, flips: drawn } of data.samples) {
    const flips = drawn.filter(({ causes }) => !isExcluded(causes.map((id) => data.causeWithId[id])));
    let gaps = 0;
    const isEnd = flips.map(({ id }, at) => (markOf(id) ? gaps <= data.mostSkipped * (at + 1) : !++gaps));
    for (const { id, sort, chance } of flips.slice(0, isEnd.lastIndexOf(true) + 1)) {
      const terms = data.errorsBySort[sort]?.map((term, at) => term + drift[at]);
      if (terms && chance % 1 && !seen.has(id)) seen.set(id, { terms, odds: logit(chance), mark: markOf(id) });
    }
  }
  return [...seen.values()];
}

// Laplace's approximation for a logistic regression. The covariance is the sum of root × root.
function posterior(seen, isReal) {
  let mode = Object.values(data.errorsBySort)[0].map(() => 0);
  for (let turn = 0; ; turn++) {
    const chances = seen.map(({ terms, odds }) => expit(odds + dot(terms, mode)));
    const bend = (a, b) =>
      dot(a, b) + sum(seen.map(({ terms }, at) => chances[at] * (1 - chances[at]) * dot(terms, a) * dot(terms, b)));
    const roots = []; // By Gram-Schmidt, under the curvature.
    for (const axis of mode.keys()) {
      let root = mode.map((_, at) => +(at === axis));
      for (const earlier of roots) {
        const overlap = bend(root, earlier);
        root = root.map((number, at) => number - overlap * earlier[at]);
      }
      const length = Math.sqrt(bend(root, root));
      roots.push(root.map((number) => number / length));
    }
    const slope = mode.map((now, axis) => sum(seen.map((one, at) => one.terms[axis] * (isReal(one) - chances[at]))) - now);
    const step = mode.map((_, axis) => sum(roots.map((root) => root[axis] * dot(root, slope))));
    const largest = Math.max(...step.map(Math.abs));
    if (largest < 1e-8 || turn === 100) return { mode, roots };
    mode = mode.map((now, axis) => now + step[axis] / Math.max(1, largest));
  }
}

// What to add to the log-odds of each sort of flip: the likeliest value, and possible ones.
function correction() {
  const seen = evidence();
  const low = posterior(seen, ({ mark }) => mark === "accept");
  const high = posterior(seen, ({ mark }) => mark !== "reject");
  let seed = 1;
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const normals = Array.from({ length: DRAWS / 2 }, () => high.roots.map(normal));
  const shifts = Object.entries(data.errorsBySort).map(([sort, terms]) => {
    const [least, most] = [dot(terms, low.mode), dot(terms, high.mode)];
    const spreads = high.roots.map((root) => dot(terms, root));
    const noise = normals.flatMap((one) => [dot(spreads, one), -dot(spreads, one)]);
    const likeliest = [least, 0, most].sort((a, b) => a - b)[1];
    return [sort, { likeliest, draws: noise.map((one) => one + (one > 0 ? most : least)) }];
  });
  return Object.fromEntries(shifts);
}

// 0 or 1 for a flip about which no doubt is left, and otherwise null.
function settled(flip) {
  if (isExcluded(flip.causes)) return 0;
  if (markOf(flip.id)) return +(markOf(flip.id) === "accept");
  return flip.judged % 1 ? null : flip.judged;
}

// Gives each flip its `chance`, and returns the rate.
function estimate() {
  const shifts = correction();
  const factors = new Map(Object.values(shifts).map((one) => [one, one.draws.map(Math.exp)]));
  const rows = new Map();
  for (const flip of flips) {
    const shift = shifts[flip.sort];
    flip.settled = settled(flip);
    flip.chance = flip.settled ?? (shift.likeliest ? expit(logit(flip.judged) + shift.likeliest) : flip.judged);
    if (!flip.own) rows.set(flip.row, [...(rows.get(flip.row) ?? []), flip]);
  }
  const total = data.rate.total;
  const means = Array(DRAWS).fill(0);
  const variances = Array(DRAWS).fill(0);
  let expected = 0;
  for (const found of rows.values()) {
    // One edit counts once, however many methods found it.
    const own = [...new Map(found.sort((a, b) => a.chance - b.chance).map((one) => [one.id, one])).values()];
    expected += 1 - own.reduce((none, flip) => none * (1 - flip.chance), 1);
    const none = new Float64Array(DRAWS).fill(1);
    for (const flip of own) {
      const [odds, factor] = [flip.judged / (1 - flip.judged), factors.get(shifts[flip.sort])];
      for (let at = 0; at < DRAWS; at++) none[at] *= flip.settled === null ? 1 / (1 + odds * factor[at]) : 1 - flip.settled;
    }
    for (let at = 0; at < DRAWS; at++) {
      means[at] += (1 - none[at]) / total;
      variances[at] += (none[at] * (1 - none[at])) / total ** 2;
    }
  }
  const bound = (tail) => {
    let [low, high] = [0, 1];
    for (let turn = 0; turn < 24; turn++) {
      const rate = (low + high) / 2;
      const spread = (at) => Math.sqrt((rate * (1 - rate)) / total + variances[at]);
      const below = sum(means.map((mean, at) => normalBelow((mean - rate) / spread(at))));
      [low, high] = below / DRAWS > tail ? [rate, high] : [low, rate];
    }
    return low;
  };
  const value = expected / total;
  return { value, low: Math.min(bound(0.975), value), high: Math.max(bound(0.025), value) };
}
