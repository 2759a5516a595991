/** The passes between the modes and arrays of points: to take in the start, and to give observers their values. */
import { product, range } from "../../../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../../../core/wgsl.ts";
import type { Launch } from "../../../fft/pass.ts";
import type { Target } from "../../../fft/tile.ts";
import { difference, type Expression, symbol } from "../../../formula/algebra.ts";
import { before, reached } from "../../clock.ts";
import { TransformRounds } from "../analysis/rounds.ts";
import type { EquationScope } from "../analysis/scope.ts";
import { RoundPasses } from "./round_passes.ts";
import type { ModeCode } from "./modes.ts";

/** Transforms the evolving components, which lie in the buffer `startFields`, into the modes of the clock's step. */
export function startPasses(target: Target, scope: EquationScope): Launch[] {
  const { evolving, mesh } = scope;
  const evaluation = new RoundPasses("start", target, scope, scope.mesh.spectrum, 0, []);
  const starts = define("startFields", wgsl`var<storage> startFields: array<real>;`);
  const known = Object.fromEntries(evolving.map((_, row) => [
    `#start${row}`,
    wgsl`${starts}[(system * ${uint(evolving.length)} + ${uint(row)}) * ${uint(mesh.size)} + point]`,
  ]));
  const results = evolving.map(({ lift, odd }, row) => ({
    value: difference(symbol(`#start${row}`, true), lift),
    odd,
  }));
  const code = evaluation.code();
  for (const row of range(evolving.length)) {
    code.add(wgsl`if (meant) { ${code.stored(row, wgsl`${before}.step.x`)} = ${code.shifted(`inputs[${row}]`, -1)}; }`);
  }
  return [
    ...evaluation.atPoints({ factors: [], results, known, elapsed: 0 }),
    ...evaluation.atModes(code, evolving.length, [], () => undefined),
  ];
}

/** A component's mode between steps, or that of one step `earlier`. */
const stateOf = (code: ModeCode, row: number, earlier = false): string =>
  code.fetch("complex", code.stored(row, wgsl`${reached}.x${earlier && " + 1u"}`));

/** Leaves in `observedFields` by how much the last step changed each evolving component. */
export function changePasses(target: Target, scope: EquationScope): Launch[] {
  const symbols = scope.evolving.map(({ symbol }) => symbol);
  return observationPasses(
    target,
    scope,
    symbols,
    (code, row) => `(${stateOf(code, row)} - ${stateOf(code, row, true)})`,
  ).launches;
}

/** The passes that evaluate formulas with all modes, and then each value at the index `image` of the mirrored mesh. */
export function observationPasses(
  target: Target,
  scope: EquationScope,
  formulas: readonly Expression[],
  modeOf: (code: ModeCode, row: number) => string = stateOf,
): { launches: Launch[]; values: ((image: string) => Wgsl)[] } {
  const rounds = new TransformRounds(scope);
  const results = formulas.map(rounds.inFactors).map((value) => ({ value, odd: rounds.oddWalls(value) }));
  const factors = rounds.factorsIn(results.map(({ value }) => value));
  const all = [...rounds.all, { factors, products: [] }];
  const evaluation = new RoundPasses("observation", target, scope, scope.mesh.spectrum, 0, all);
  const component = (code: ModeCode, { key }: Expression): string =>
    modeOf(code, scope.evolving.findIndex(({ symbol }) => symbol.key === key));
  const size = product(scope.mesh.mirrored);
  const observed = define("observedFields", wgsl`var<storage, read_write> observedFields: array<real>;`);
  const values = range(formulas.length).map((index) => (image: string): Wgsl =>
    wgsl`${observed}[(system * ${uint(formulas.length)} + ${uint(index)}) * ${uint(size)} + ${image}]`
  );
  const code = evaluation.code();
  const launches = [
    ...all[0].factors.length > 0
      ? evaluation.atModes(code, 0, all[0].factors, (source) => component(code, source))
      : [],
    ...evaluation.earlyRounds(component),
    ...evaluation.atPoints({ factors, results, place: (index) => values[index]("image") }),
  ];
  return { launches, values };
}
