// The scoring package's arithmetic for one person. Missing values are NaN.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const { form, model } = data.instrument;
const isChecklist = form.type === "checklist";
const isCard = (model.rule ?? model.total)?.type === "points_card";
const hasTotal = isChecklist || isCard;
const givesRisk = model.type !== "norm_table" || model.risks.length > 0;
const expressions = new Map(data.expressions);

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const mean = (numbers) => sum(numbers) / numbers.length;
const dot = (first, second) => sum(first.map((each, at) => each * second[at]));
const expit = (logit) => 1 / (1 + Math.exp(-logit));
const compared = (holds) => (a, b) => (Number.isNaN(a - b) ? NaN : Number(holds(Math.abs(a - b) < 1e-12 * Math.abs(b) ? b : a, b)));

const OPERATIONS = {
  Add: (a, b) => a + b, Sub: (a, b) => a - b, Mult: (a, b) => a * b, Div: (a, b) => a / b, Pow: Math.pow,
  USub: (a) => -a, UAdd: (a) => a, I: (a) => a,
  Gt: compared((a, b) => a > b), GtE: compared((a, b) => a >= b), Eq: compared((a, b) => a === b),
  Lt: compared((a, b) => a < b), LtE: compared((a, b) => a <= b), NotEq: compared((a, b) => a !== b),
  log: Math.log, log2: Math.log2, log10: Math.log10, log1p: Math.log1p,
  sqrt: Math.sqrt, exp: Math.exp, abs: Math.abs, floor: Math.floor,
};

const RULES = {
  calibrated: (rule, x) => rule.intercept + rule.slope * apply(rule.rule, x),
  linear: (rule, x) => rule.intercept + dot(rule.coefficients, x),
  revised: (rule, x) => apply(rule.rule, x) + dot(rule.coefficients, x),
  level_points: (rule, x) => sum(x.map((value, at) => interpolate(value, rule.levels[at], rule.points[at]))),
  points_card: (rule, x) => sum(x.map((answer, at) => (
    rule.points[at][[...rule.cuts[at], data.largest].filter((cut) => answer >= cut).length]))),
  network: networkOutput,
  hinges: (rule, x) => rule.intercept + dot(rule.coefficients, rule.sign.map((signs, term) => signs.reduce(
    (value, sign, at) => (sign ? value * Math.max(0, sign * (x[rule.column[term][at]] - rule.knot[term][at])) : value), 1))),
  trees: (rule, x) => rule.intercept + sum(rule.starts.slice(0, -1).map((root) => leafValue(rule, root, x))),
};

function apply(rule, columns) {
  return RULES[rule.type](rule, columns);
}

function interpolate(value, levels, points) {
  const above = levels.findIndex((level) => level > value);
  if (above <= 0) return points[above < 0 ? points.length - 1 : 0];
  const share = (value - levels[above - 1]) / (levels[above] - levels[above - 1]);
  return points[above - 1] + share * (points[above] - points[above - 1]);
}

function networkOutput(rule, columns) {
  const { scales } = rule;
  const x = scales ? columns.map((value, at) => interpolate(value, scales.levels[at], scales.points[at])) : columns;
  const activate = rule.rectified ? (z) => Math.max(0, z) : expit;
  return rule.output_bias + dot(rule.output_weights, rule.hidden_biases.map(
    (bias, unit) => activate(bias + dot(x, rule.hidden_weights.map((line) => line[unit])))));
}

function leafValue(rule, root, x) {
  let node = root;
  while (rule.children[node][0] !== rule.children[node][1]) {
    node = root + rule.children[node][Number(x[rule.column[node]] > rule.threshold[node])];
  }
  return rule.value[node];
}

function evaluate(tree, values) {
  if (!Array.isArray(tree)) return tree;
  const [name, ...operands] = tree;
  return name === "input" ? values[operands[0]] : OPERATIONS[name](...operands.map((each) => evaluate(each, values)));
}

function completed(ratings) {
  return prorated(ratings, data.inputs.map(({ low, high }, at) => ({ low, high, reversed: form.items[at].reversed })));
}

function prorated(ratings, ranges) {
  const items = ranges.map(({ low, high, reversed }, at) => (
    { low, span: high - low, value: reversed ? low + high - ratings[at] : ratings[at] }));
  const shares = items.map(({ low, span, value }) => (value - low) / span).filter(Number.isFinite);
  const share = sum(shares) / Math.max(shares.length, 1);
  return items.map(({ low, span, value }) => (Number.isNaN(value) ? low + share * span : value));
}

function partColumns(part, values) {
  const own = values[part.inputs[0]];
  const gap = part.inputs.some((at) => Number.isNaN(values[at]));
  if (part.table) return part.table.map((line) => line[gap ? line.length - 1 : own]);
  if (part.kind === "flag") return [Number(gap)];
  if (gap) return [part.fill];
  return [part.expression ? evaluate(expressions.get(part.expression), values) : own];
}

function encoded(values) {
  const products = (first, second) => first.flatMap((a) => second.map((b) => a * b));
  return form.terms.flatMap((term) => term.map((part) => partColumns(part, values)).reduce(products))
    .filter((_, at) => form.kept[at])
    .map((value, at) => (value - form.centre[at]) / form.scale[at]);
}

function total(columns) {
  if (model.type === "over_time") return model.total ? apply(model.total, columns) : logits(model.curves, columns).at(-1);
  return apply(hasTotal || model.type === "norm_table" ? model.rule : model, columns);
}

function inGroup({ input, levels, above, below }, values) {
  const value = values[input];
  return above !== null ? value > above : below !== null ? value < below : levels.includes(value);
}

function withoutUnexpectedAnswers(values) {
  const unused = data.gapPatterns.filter((each) => each.always_in && inGroup(each.always_in, values));
  return values.map((value, at) => (unused.some((each) => each.input === at) ? NaN : value));
}

function unexpectedGaps(values) {
  const lacks = (at) => Number.isNaN(values[at]);
  return data.gapPatterns.filter(({ input, only_in, only_with }) => (
    lacks(input) && !(only_with.every(lacks) && (!only_in || inGroup(only_in, values)))));
}

// One set of values, or one for each turn of the stand-ins.
function withStandIns(values) {
  const gaps = unexpectedGaps(values);
  if (!gaps.length) return [values];
  return gaps[0].stand_ins.map((_, turn) => (
    values.map((value, at) => gaps.find((each) => each.input === at)?.stand_ins[turn] ?? value)));
}

function assess(values) {
  const turns = withStandIns(withoutUnexpectedAnswers(values)).map(isChecklist ? completed : encoded);
  const score = turns.flat().every(Number.isFinite) ? mean(turns.map(total)) : NaN;
  const reached = (value) => data.cuts.filter((cut) => value >= cut).length;
  if (model.type === "norm_table") {
    const row = reached(Math.round(score * 1e9) / 1e9);
    return { turns, score, risk: model.risks[row], band: row };
  }
  if (model.type === "over_time") {
    const risks = risksByHorizon(turns, score);
    return { turns, score, risks, risk: risks.at(-1), band: reached(risks.at(-1)) };
  }
  const risk = expit(hasTotal ? model.intercept + model.slope * score : score);
  return { turns, score, risk, band: reached(risk) };
}

function parts(turns) {
  const { groups, reference, atReference } = data.parts;
  return atReference.map((points, group) => points - total(reference) + mean(turns.map((columns) => (
    total(reference.map((value, at) => (groups[at] === group ? columns[at] : value)))))));
}

function passesSelfTest() {
  const { values, missing, scores, risks, bands } = data.selfTest;
  const close = (a, b) => Math.abs(a - b) <= 1e-9 * (1 + Math.abs(b));
  return missing.every((gap, person) => {
    const found = assess(values.map((line, at) => (at === gap ? NaN : line[person])));
    const risksAgree = found.risks
      ? found.risks.every((risk, at) => close(risk, risks[at][person])) : !givesRisk || close(found.risk, risks[person]);
    return close(found.score, scores[person]) && risksAgree
      && (bands[person] < 0 || found.band === bands[person]);
  });
}
