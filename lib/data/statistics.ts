/** The mean of independent samples and its standard error, which is NaN for a single sample. */
export function meanAndError(samples: readonly number[]): { mean: number; error: number } {
  const n = samples.length;
  const mean = samples.reduce((sum, x) => sum + x, 0) / n;
  const squares = samples.reduce((sum, x) => sum + (x - mean) ** 2, 0);
  return { mean, error: Math.sqrt(squares / (n - 1) / n) };
}

/**
 * The standard error of the mean of n samples that follow each other in time. If neighbors are correlated by more than
 * chance, which is 1 / √n, the covariances C_k count too, up to the last lag W before one is negative:
 *
 *     error² = n (C_0 + 2 C_1 + … + 2 C_W) / ((n − W) (n − W − 1))
 *
 * The denominator makes up for what subtracting the samples' own mean takes from each C_k.
 */
export function correlatedError(samples: readonly number[]): number {
  const n = samples.length;
  const { mean } = meanAndError(samples);
  const covariance = (lag: number): number =>
    samples.slice(lag).reduce((sum, x, at) => sum + (x - mean) * (samples[at] - mean), 0) / n;
  let total = covariance(0);
  let lags = 0;
  const correlated = covariance(1) > total / Math.sqrt(n);
  while (correlated && lags + 1 < n / 2 && covariance(lags + 1) > 0) {
    lags++;
    total += 2 * covariance(lags);
  }
  return Math.sqrt(n * total / ((n - lags) * (n - lags - 1)));
}
