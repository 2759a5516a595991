export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
export const sum = (terms: readonly number[]): number => terms.reduce((all, term) => all + term, 0);
export const product = (factors: readonly number[]): number => factors.reduce((all, factor) => all * factor, 1);
