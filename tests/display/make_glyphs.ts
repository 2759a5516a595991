/** Writes lib/figures/legend/glyphs.ts from the font of the figures. Run it to add a letter, and then `deno fmt`. */
import "npm:dejavu-fonts-ttf@2.37.3/package.json" with { type: "json" };
import * as fontkit from "npm:fontkit@2.0.4";

const EM = 100;
const between = (first, last) =>
  Array.from(
    { length: last.codePointAt(0) - first.codePointAt(0) + 1 },
    (_, k) => String.fromCodePoint(first.codePointAt(0) + k),
  );
const LETTERS = [...between(" ", "~"), ...between("α", "ω"), ..."ΓΔΘΛΞΠΣΦΨΩϕϵÅµ−…·√∇∂⁻¹²³⁴₀₁₂"];

const file = (name) => new URL(import.meta.resolve(`npm:dejavu-fonts-ttf@2.37.3/${name}`));
const font = fontkit.create(Deno.readFileSync(file("ttf/DejaVuSans.ttf")));
const rounded = (length) => Math.round(length * EM / font.unitsPerEm);

function outlineOf({ path }) {
  let at = [0, 0];
  let start;
  return path.commands.map(({ command, args }) => {
    const points = command === "closePath" ? start : args.map(rounded);
    const steps = points.map((part, k) => part - at[k % 2]);
    at = points.slice(-2);
    if (command === "moveTo") start = at;
    const letter = { moveTo: "m", quadraticCurveTo: "q" }[command] ?? "l";
    return letter === "l" && !steps.some(Boolean) ? "" : letter + steps.join(" ").replaceAll(" -", "-");
  }).join("");
}

const entries = LETTERS.map((letter) => {
  const glyph = font.glyphForCodePoint(letter.codePointAt(0));
  return `${JSON.stringify(letter)}: [${rounded(glyph.advanceWidth)}, "${outlineOf(glyph)}"],`;
});
const folder = new URL("../../lib/figures/legend/", import.meta.url);
Deno.copyFileSync(file("LICENSE"), new URL("FONT_LICENSE", folder));
Deno.writeTextFileSync(
  new URL("glyphs.ts", folder),
  `/*! Letters of DejaVu Sans, © 2003 Bitstream, Inc. and © 2006 Tavmjong Bah, under the terms in FONT_LICENSE. */
// Written by tests/display/make_glyphs.ts.

export const EM = ${EM};

/** Each letter's width, and its outline as an SVG path with y upwards. */
// deno-fmt-ignore
export const GLYPHS: Readonly<Record<string, readonly [number, string]>> = {
${entries.map((entry) => `  ${entry}`).join("\n")}
};
`,
);
