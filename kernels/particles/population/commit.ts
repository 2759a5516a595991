/**
 * Follows each step that has events: updates the tallies, makes the daughters, and queues the rows of the dead. Ids and
 * rows are given in the order of the mothers' rows, so nothing depends on the order of the atomics. All that it writes
 * is unused in the state before the step, which therefore stays whole if some system has no room.
 */
import { range } from "../../core/arrays.ts";
import { construct, groupIndex, type Kernel, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { anyBox } from "../codegen/box.ts";
import { haltWord, stepping } from "../codegen/clock.ts";
import { countMove } from "../codegen/images.ts";
import { structMembers } from "../codegen/layout.ts";
import { globalDeclarations } from "../codegen/particle.ts";
import { isBinned } from "../neighbors/search.ts";
import { originWidth } from "../observers/origins.ts";
import type { System } from "../system/system.ts";
import { FAMILY, tallyFields, tallyNames } from "./tallies.ts";
import { BIRTH, DEATH, EventBuffer } from "./event_buffer.ts";

/** Files count ids from 1, and the last word stands for the whole system among those who draw random numbers. */
export const MOST_IDS = 2 ** 32 - 2;

/** Declares `bear(motherRow, k)`, which makes the system's k-th daughter of this step. */
function bearing(system: System, eventBuffer: EventBuffer): Wgsl {
  const { layout, count, dimension, space, search, state } = system;
  const binned = isBinned(search);
  const first = `system * ${uint(count)}`;
  const wordsOf = (row: string, width: number): string[] =>
    range(width).map((k) => `${uint(width)} * (${first} + ${row}) + ${uint(k)}`);
  const origin = (row: string): string[] => wordsOf(row, originWidth(system)).map((word) => `origins[${word}]`);
  const images = (row: string): string[] => wordsOf(row, dimension).map((word) => `&travelled[${word}]`);
  const position = space.box.map((_, axis) => wgsl`atomicLoad(${eventBuffer.note("motherRow", 1 + axis)})`);
  // Until the next binning, she is found wherever her mother is: see `visitKin`.
  const join = wgsl`
    ${layout.word(layout.find("_family")!, 0, "mother", "next")} = (family & ${uint(FAMILY.vacant)}) | index;
    rebuildPositions[${first} + index] = vec4u(rebuildPosition, p._row);`;
  return wgsl`
    var<storage, read_write> origins: array<u32>;
    ${binned && "var<storage, read_write> rebuildPositions: array<vec4u>;"}
    struct Daughter { ${structMembers([...layout.fields, { name: "_row", type: "u32" }])} }

    fn bear(motherRow: u32, k: u32) {
      // All loads come before the first store, so that they are under way together.
      ${origin("motherRow").map((word, k) => `let origin${k} = ${word};`)}
      ${images("motherRow").map((word, k) => `let image${k} = atomicLoad(${word});`)}
      let mother = u32(atomicLoad(${eventBuffer.note("motherRow", 0)}));
      ${binned && "let rebuildPosition = rebuildPositions[mother].xyz;"}
      var p: Daughter;
      ${layout.load("p", layout.fields, "mother", (column) => `nextVec4(${layout.place(column, "mother")})`)}
      let before = p.fixed;
      let family = p._family;
      p.fixed = bitcast<uvec>(${construct("ivec", position)});
      p.id = global._nextId + k;
      p._row = u32(atomicLoad(${eventBuffer.vacancy("global._head + k")}));
      p._family = (family & ${uint(FAMILY.link)}) | ${uint(FAMILY.newborn)};
      ${state.has("_pairs") && "p._pairs = 0u;"}
      let index = ${binned ? "global._extent + k" : "p._row"};
      ${layout.store("p", `${first} + index`)}
      ${binned && join}
      ${origin("p._row").map((word, k) => `${word} = origin${k};`)}
      ${images("p._row").map((word, k) => `atomicStore(${word}, image${k});`)}
      ${countMove(system, "before")}
    }`;
}

/**
 * Statements for all threads of a block. They leave `all` the system's births and deaths, `beforeBlock` those of earlier
 * blocks, and `running` those of this block up to each thread's word.
 */
function numbering(eventBuffer: EventBuffer): Wgsl {
  const { threads, blocks } = eventBuffer;
  const both = (word: (kind: number) => Wgsl): Wgsl =>
    wgsl`bitcast<vec2u>(vec2i(atomicLoad(${word(BIRTH)}), atomicLoad(${word(DEATH)})))`;
  return wgsl`
    let word = block * ${uint(threads)} + thread;
    let marks = ${both((kind) => eventBuffer.mark(kind, "word"))};
    var inBlocks = vec4u();
    for (var other = thread; other < ${uint(blocks)}; other += ${uint(threads)}) {
      let marked = ${both((kind) => eventBuffer.marksInBlock(kind, "other"))};
      inBlocks += vec4u(marked, marked * u32(other < block));
    }
    for (var k = 0u; k < 4u; k++) { if (inBlocks[k] > 0u) { atomicAdd(&blockSums[k], inBlocks[k]); } }
    let own = countOneBits(marks);
    running[thread] = own;
    birthMarks[thread] = marks.x;
    for (var distance = 1u; distance < ${uint(threads)}; distance *= 2u) {
      workgroupBarrier();
      var earlier = vec2u();
      if (thread >= distance) { earlier = running[thread - distance]; }
      workgroupBarrier();
      running[thread] += earlier;
    }
    workgroupBarrier();
    let all = vec2u(atomicLoad(&blockSums[0]), atomicLoad(&blockSums[1]));
    let beforeBlock = vec2u(atomicLoad(&blockSums[2]), atomicLoad(&blockSums[3]));`;
}

/** Declares the workgroup's memory, and `motherOf(k)`, which gives the row within the block of its k-th birth. */
function blockMemory({ threads }: EventBuffer): Wgsl {
  return wgsl`
    var<workgroup> running: array<vec2u, ${uint(threads)}>;
    var<workgroup> birthMarks: array<u32, ${uint(threads)}>;
    var<workgroup> blockSums: array<atomic<u32>, 4>;

    fn motherOf(k: u32) -> u32 {
      var word = 0u;
      for (var half = ${uint(threads / 2)}; half > 0u; half /= 2u) {
        word += select(0u, half, running[word + half - 1u].x <= k);
      }
      var marks = birthMarks[word];
      for (var passed = running[word].x - countOneBits(marks); passed < k; passed++) { marks &= marks - 1u; }
      return 32u * word + firstTrailingBit(marks);
    }`;
}

export function commitKernel(system: System): Kernel & { groups: number } {
  const { population, globals, count, ensemble, search, form } = system;
  const { turnover, divides } = population!;
  const eventBuffer = new EventBuffer(system);
  const { threads, blocks } = eventBuffer;
  const capacity = uint(count);
  const groups = blocks * ensemble.size;
  const used = isBinned(search) ? "global._extent" : "global._count";
  const nextStep = "clock.step.x + 1u";
  // Sisters of one step have rows side by side and tend to divide together again, so the threads share them out.
  const births = wgsl`
    for (var k = thread; k < running[${uint(threads - 1)}].x; k += ${uint(threads)}) {
      bear(block * ${uint(32 * threads)} + motherOf(k), beforeBlock.x + k);
    }`;
  const deaths = wgsl`
    var queued = global._head + ${capacity} - global._count + beforeBlock.y + running[thread].y - own.y;
    for (var left = marks.y; left != 0u; left &= left - 1u) {
      atomicStore(${eventBuffer.vacancy("queued")}, i32(32u * word + firstTrailingBit(left)));
      queued++;
    }`;
  const clear = (kind: number): Wgsl =>
    wgsl`if (any(marks != vec2u())) { atomicStore(${eventBuffer.mark(kind, "word")}, 0); }
      if (thread == 0u) { atomicStore(${eventBuffer.marksInBlock(kind, "block", nextStep)}, 0); }`;
  const birthsAndDeaths = wgsl`
    if (all.x > min(${capacity} - ${used}, ${uint(MOST_IDS)} - global._nextId)) {
      if (block == 0u && thread == 0u) { raiseHalt(${haltWord("full")}); }
      return;
    }
    ${[BIRTH, DEATH].map(clear)}
    ${[divides && births, deaths]}
    global._count += all.x - all.y;
    global._nextId += all.x;
    global._head = (global._head + all.x) % ${capacity};
    ${isBinned(search) && "global._extent += all.x;"}`;
  const tally = (name: string, at: number): Wgsl =>
    wgsl`global.${name} += bitcast<u32>(change${name});
      atomicStore(${eventBuffer.change(uint(at), nextStep)}, 0);`;

  const code = wgsl`${stepping}
    ${globalDeclarations(system, anyBox(form))}
    ${turnover && blockMemory(eventBuffer)}
    ${divides && bearing(system, eventBuffer)}

    @compute @workgroup_size(${uint(threads)})
    fn commit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
      if (${groupIndex}(group) >= ${uint(groups)}) { return; }
      system = groupIndex(group) / ${uint(blocks)};
      let block = groupIndex(group) % ${uint(blocks)};
      let halt = atomicLoad(&next.clock.halt);
      loadClock();
      loadGlobals();
      ${tallyNames(system).map((name, at) => wgsl`let change${name} = atomicLoad(${eventBuffer.change(uint(at))});`)}
      ${turnover && numbering(eventBuffer)}
      if (halt != 0u) { return; }
      ${turnover && birthsAndDeaths}
      if (block > 0u || thread > 0u) { return; }
      ${tallyNames(system).map(tally)}
      ${globals.update("global", tallyFields(system), "system", "next")}
    }`;
  return { name: "commit events", code, groups };
}
