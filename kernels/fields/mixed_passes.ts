/**
 * The passes of a step in which an equation stands among spectral steps. The fields are kept at their points. To the
 * turns, the equation is a spectral step for each of its fields, whose change arrives in the buffer `transit`.
 */
import { range } from "../core/arrays.ts";
import { define, uint, type Wgsl, wgsl } from "../core/wgsl.ts";
import { type Launch, needing } from "../fft/pass.ts";
import { planConvolution, planTransform } from "../fft/plan.ts";
import { listOf } from "../fft/pointwise.ts";
import { before, endOfStep, following } from "./clock.ts";
import type { Component } from "./equation/analysis/scope.ts";
import type { Stepping } from "./equation/codegen/stepping.ts";
import { changePasses, startPasses } from "./equation/codegen/transfers.ts";
import { perPoint, perSystem } from "./mesh_loops.ts";
import type { FieldSpace } from "./spectral/field_space.ts";
import { stageCode } from "./spectral/stage_code.ts";
import { turnOf } from "./spectral/turn.ts";

/** Passes that share their scratch buffers. Those of the equation have a clock of their own, and call the step's `outer`. */
export interface Segment {
  readonly launches: readonly Launch[];
  readonly isEquation?: boolean;
}

/** One of the `count` arrays that each system has in a buffer. */
function arrayIn(buffer: string, count: number, size: number, index: number, system = "system", point = "point"): Wgsl {
  const declared = define(buffer, wgsl`var<storage, read_write> ${buffer}: array<real>;`);
  return wgsl`${declared}[(${system} * ${uint(count)} + ${uint(index)}) * ${uint(size)} + ${point}]`;
}

/** A step of the equation from the fields in `transit`, which is the step `ahead` of the outer one or else the same. */
function equationPasses(stepping: Stepping, ahead: boolean): Launch[] {
  const { target, scope } = stepping;
  const declarations = define("clock", wgsl`var<uniform> outer: vec4u;\nvar<storage, read_write> clock: vec4u;`);
  const step = ahead ? wgsl`${following}(outer.xy)` : wgsl`outer.xy`;
  const setClock = (step: Wgsl, fault: number): Launch => {
    const body = wgsl`if (thread == 0u) { ${declarations} = vec4u(${step}, ${uint(fault)}, 1u); }`;
    return perSystem("clock", { precision: target.precision, systems: 1, size: 1 }, body);
  };
  return [
    setClock(step, 0),
    ...startPasses(target, scope),
    // A halted step of the other parity sends the first factors to the points.
    setClock(wgsl`${following}(${step})`, 1),
    ...stepping.lastPasses,
    setClock(step, 0),
    ...stepping.passes,
    ...changePasses(target, scope),
  ];
}

/** `position` is the number of the first of the stages that stand for the equation. */
export function mixedPasses(space: FieldSpace, stepping: Stepping, position: number): Segment[] {
  const { target, scope: { evolving, fixed } } = stepping;
  const { mesh: { points, size }, ensemble, stages: { length } } = space;
  const shape = [ensemble.size, ...points];
  const code = range(length).map((index) => stageCode(space, index));
  const starts = range(length).filter((index) =>
    code[index].factor && !(index > position && index < position + evolving.length)
  );
  const transit = (index: number, point: string): Wgsl =>
    arrayIn("transit", evolving.length, size, index, "batch", point);
  const member = ({ name }: Component) => (): Wgsl => wgsl`${space.member(name)}`;

  return starts.flatMap((index, at): Segment[] => {
    const end = starts[at + 1] ?? length;
    const next = starts[(at + 1) % starts.length];
    const inputs = next === position ? [...evolving, ...fixed].map(member) : [code[next].of];
    const { fetch, work } = turnOf(space, code, { first: at === 0 ? 0 : index, end, next, inputs });
    const apply = (point: string): Wgsl => {
      const arrived = range(index === position ? evolving.length : 1).map((own) => transit(own, point));
      const place = (own: number): Wgsl =>
        own < evolving.length
          ? transit(own, point)
          : arrayIn("fixedFields", fixed.length, size, own - evolving.length, "batch", point);
      return wgsl`{
        let inputs = ${work}(batch, ${point}, ${listOf("real", arrived)}, ${fetch}(batch, ${point}));
        ${inputs.map((_, own) => wgsl`${place(own)} = inputs[${`${own}`}];`)}
      }`;
    };
    const job = { name: "spectralStep", shape };
    const turn = planTransform(target, {
      ...job,
      axes: [],
      load: () => wgsl`complex()`,
      store: { apply },
      finish: endOfStep,
    }, 1);
    if (next === position) {
      return [{ launches: turn }, { launches: equationPasses(stepping, end === length), isEquation: true }];
    }

    const factor = code[next].factor!;
    const step = end === length ? wgsl`${following}(${before}.step)` : wgsl`${before}.step`;
    const convolution = planConvolution(target, {
      ...job,
      load: (point) => wgsl`complex(${transit(0, point)}, 0.0)`,
      store: { apply: (point, value) => wgsl`${transit(0, point)} = ${value}.x;` },
    }, factor.multiply(step, 1 / size));
    return [{ launches: [...turn, ...convolution.map((launch) => needing(launch, factor))] }];
  });
}

/** Copies the named fields to `fixedFields`, where an equation finds those that have no rate. */
export function gatherKernel({ mesh: { size }, ensemble, observed }: FieldSpace, names: readonly string[]): Launch {
  const copies = names.map((name, index) =>
    wgsl`${arrayIn("fixedFields", names.length, size, index)} = ${observed[name]};`
  );
  return perPoint("observation", { precision: ensemble.precision, systems: ensemble.size, size }, wgsl`${copies}`);
}
