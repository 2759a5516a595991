import { gzipSync } from "node:zlib";
import { columnOf, formatColumns, formatRows } from "../../lib/io/text/columns.ts";
import { scanDecimal } from "../../lib/io/text/decimal.ts";
import { Scanner } from "../../lib/io/text/scanner.ts";
import { Random } from "../../kernels/core/host_random.ts";
import { assert } from "../support/assert.ts";
import { withFile } from "./files.ts";

function parsed(word) {
  const values = new Float64Array(1), end = scanDecimal(new TextEncoder().encode(`${word}\n`), 0, values, 0);
  return end === word.length ? values[0] : NaN;
}

Deno.test("a decimal is read as the very double that Number gives", () => {
  const random = new Random(1, 0, "decimals"), below = (n) => Math.floor(n * random.uniform());
  for (let trial = 0; trial < 20_000; trial++) {
    const x = (random.uniform() + random.uniform() * 2 ** -30 - 0.5) * 10 ** (below(40) - 15);
    // Halfway between two doubles, where only the last digits decide.
    const odd = (2n ** 53n + 2n * BigInt(below(2 ** 30)) + 1n) * 5n ** 3n + BigInt(below(3) - 1);
    for (const word of [`${x}`, x.toExponential(below(26)), x.toFixed(below(24)), `${odd}e-3`]) {
      assert.equal(parsed(word), Number(word), word);
    }
  }
  for (
    const word of [
      "-0",
      "+.5",
      "5.",
      "007",
      "1E+2",
      "1e999",
      "5e-324",
      "0.000000000000000000000000001",
      "9".repeat(400),
    ]
  ) {
    assert.equal(parsed(word), Number(word), word);
  }
  assert.equal(parsed("1.5D-3"), 0.0015);
  for (const word of ["", "-", ".", "1e", "1e+", "e5", "1.2.3", "0x10", "1,5", "--1"]) {
    assert.equal(parsed(word), NaN, word);
  }
});

const linesOf = (pieces) =>
  [...pieces].map((piece) => new TextDecoder().decode(piece)).join("").split("\n").slice(0, -1);

Deno.test("a number is written with the very digits that String gives, and a float with nine", () => {
  const random = new Random(1, 0, "digits"), numbers = [0, -0, NaN, Infinity, -Infinity, 5e-324, Number.MAX_VALUE];
  const addNear = (x) => numbers.push(x, -x * (1 + 2 ** -52), x * (1 - 2 ** -53), Math.fround(x));
  for (let power = -25; power < 60; power++) [2 ** power, Number(`1e${power}`)].forEach(addNear);
  for (let trial = 0; trial < 10_000; trial++) {
    const x = (random.uniform() + random.uniform() * 2 ** -30) * 10 ** (24 * random.uniform() - 7);
    [x, Number(x.toPrecision(1 + trial % 17)), Math.floor(64 * x) / 64].forEach(addNear);
  }
  assert.deepEqual(linesOf(formatColumns([new Float64Array(numbers)])), numbers.map(String));
  const floats = new Float32Array(numbers);
  assert.deepEqual(linesOf(formatColumns([floats])), Array.from(floats, (x) => x.toPrecision(9)));
});

Deno.test("texts of any length stand among the numbers of a row", () => {
  const words = Array.from({ length: 3000 }, (_, row) => "aÅ😀".repeat(row % 7 ** (row % 5)));
  const gaps = columnOf(new Float64Array(words.length).fill(NaN), (row) => words[row]);
  const rows = columnOf(Uint32Array.from(words.keys()));
  assert.deepEqual(
    linesOf(formatRows(words.length, [rows, gaps, rows], { gap: "," })),
    words.map((word, row) => `${row},${word},${row}`),
  );
});

Deno.test("lines are the same wherever a piece of the file ends", async () => {
  const tail = "\r\n1 2\r\n\r\n# remark\r3\u00a0x#y\n\tÅ\r", expected = [[2, "1", "2"], [5, "3", "x"], [6, "Å"]];
  for (let before = 0; before <= tail.length + 2; before++) {
    const text = `\ufeff#${"-".repeat(2 ** 12 - 4 - before)}${tail}`;
    for (const [name, contents] of [["plain", text], ["packed.gz", gzipSync(text)]]) {
      await withFile(name, contents, async (path) => {
        await using scanner = await Scanner.open(path);
        const lines = [];
        while (await scanner.read()) lines.push([scanner.line, ...scanner.words]);
        assert.deepEqual(lines, expected);
      });
    }
  }
});
