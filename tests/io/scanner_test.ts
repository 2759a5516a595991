import { gzipSync } from "node:zlib";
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
