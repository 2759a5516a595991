/** A round length for the scale bar of a picture that is `span` wide. */
export function barLength(span: number): number {
  const most = span / 4 * (1 + 1e-6);
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * [5, 2, 1].find((factor) => factor * decade <= most)!;
}
