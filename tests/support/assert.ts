import assert from "node:assert/strict";

export { assert };

/** |actual − expected| ≤ absolute + relative × |expected|. NaN fails. */
export function assertClose(actual, expected, { absolute = 0, relative = 0 }, what = "value") {
  const allowed = absolute + relative * Math.abs(expected);
  assert(Math.abs(actual - expected) <= allowed, `${what}: ${actual} is not within ${allowed} of ${expected}`);
}

export function assertAllClose(actual, expected, tolerance, what = "entry") {
  assert.equal(actual.length, expected.length);
  for (let i = 0; i < expected.length; i++) assertClose(actual[i], expected[i], tolerance, `${what} ${i}`);
}

/** Another GPU follows another trajectory from the same seed, so the margin is wide enough to hold on all of them. */
export function assertWithinError(actual, expected, { standardError, sigmas = 4 }, what = "mean") {
  assertClose(actual, expected, { absolute: sigmas * standardError }, what);
}

/** `action` throws or rejects with a message that matches every pattern. Returns the error. */
export async function assertRefuses(action, ...patterns) {
  const error = await Promise.try(action).then(() => assert.fail("expected an error"), (error) => error);
  for (const pattern of patterns) assert.match(error.message, pattern);
  return error;
}
