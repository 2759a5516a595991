/** Entries of a loaded frame that a start may have although no stage needs them. */
export const CARRIED = ["id", "molecule", "charge", "diameter", "pairStyle", "lennardJones"];
