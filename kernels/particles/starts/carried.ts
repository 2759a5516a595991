const JOINT_ENTRIES = ["s", "Type", "Types", "TypeNames", "Style", "Coefficients"];

/** Entries of a loaded frame that a start may have although no stage needs them. */
export const CARRIED: readonly string[] = [
  ...["id", "step", "time", "periodic", "typeNames", "molecule", "charge", "diameter", "force", "extra"],
  ...["pairStyle", "lennardJones", "otherCoefficients"],
  ...["bond", "angle", "dihedral", "improper"].flatMap((joint) => JOINT_ENTRIES.map((ending) => joint + ending)),
];
