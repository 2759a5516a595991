/**
 * Rigid bodies in kernels. Every particle carries the state of its body. An earlier dispatch leaves the forces on the
 * particles in slots, body by body. Each particle then adds up its body's slots, runs the hooks from `settle` on as if it
 * were the whole body, and takes its place in it. All do the same arithmetic, so they agree to the last bit.
 */
import { range } from "../../core/arrays.ts";
import { construct, uint, type Wgsl, wgsl } from "../../core/wgsl.ts";
import { structMembers } from "../codegen/layout.ts";
import type { System } from "../system/system.ts";
import { armOf, bodyMass } from "./kinematics.ts";
import { inBox, inSpace, toSpace } from "./quaternions.ts";

/** A field of the slots as a member of `p`. The virial has a field for each column. */
const memberOf = (name: string): string => `p.${name.replace(/^_virial(\d)$/, "virial[$1]")}`;

function firstSlot({ count, rotors }: System): string {
  const { typical } = rotors!.bodies!;
  return `system * ${uint(count)} + ${typical ? `p._body * ${uint(typical.members.length)}` : "p._firstSlot"}`;
}

export const virialFields = (dimension: number) =>
  range(dimension).map((k) => ({ name: `_virial${k}`, type: "vec" as const }));

/** Statements that store the sums of `p` in its slot, with any torque taken about the body's center. */
export function storeBodySums(system: System): Wgsl {
  const { bodySums, dimension } = system;
  const { fields } = bodySums!;
  return wgsl`
    p.torque += cross(${armOf()}, ${inSpace(dimension, "p.force")});
    var share: BodySums;
    ${fields.map(({ name }) => `share.${name} = ${memberOf(name)};`)}
    ${
    bodySums!.store("share", `${firstSlot(system)} + (p._member & 0xffffu)`, (place, words) =>
      wgsl`current.columns[${place}] = ${words};`)
  }`;
}

/** Statements that add up the slots of the body. If they hold no torque, it follows from the template's arms. */
function addSlots(system: System): Wgsl {
  const { bodySums, dimension, rotors } = system;
  const { fields } = bodySums!;
  const { typical, template } = rotors!.bodies!;
  const add = (k: string): Wgsl =>
    wgsl`var share: BodySums;
      ${bodySums!.load("share", fields, `${firstSlot(system)} + ${k}`)}
      ${fields.map(({ name }) => `${memberOf(name)} += share.${name};`)}`;
  if (bodySums!.find("torque")) {
    return wgsl`for (var k = 0u; k < ${typical ? uint(typical.members.length) : "(p._member >> 16u)"}; k++) {
        ${add("k")}
      }`;
  }
  const axis = (a: number): Wgsl =>
    wgsl`${toSpace}(p.orientation, ${construct("vec3f", range(3).map((b) => Number(a === b)))})`;
  const members = template!.map((offset, k) =>
    wgsl`{
      ${add(uint(k))}
      ${offset.map((x, a) => wgsl`moments[${uint(a)}] += ${x} * ${inSpace(dimension, "share.force")};`)}
    }`
  );
  return wgsl`
    // For each of the body's axes, the forces times their places along it.
    var moments = mat3x3f();
    ${members}
    ${range(3).map((a) => wgsl`p.torque += cross(${axis(a)}, moments[${uint(a)}]);`)}`;
}

/** Declares `enterBody()`, after which `p` is the body, and `leaveBody()`, which gives it back what is its own. */
export function bodyDeclarations(system: System): Wgsl {
  const { bodySums, dimension, types } = system;
  const { fields } = bodySums!;
  const sums = bodySums!.find("torque") ? fields : [...fields, { name: "torque", type: "vec3f" }];
  const own = ["fixed", "position", "headroom", "id", "kind", "mass"];
  return wgsl`
    struct BodySums { ${structMembers(fields)} }
    var<private> bead: Particle;

    fn enterBody() {
      bead = p;
      ${sums.map(({ name, type }) => `${memberOf(name)} = ${type}();`)}
      ${addSlots(system)}
      p.fixed = p._center;
      placeParticle();
      p.id = p._body;
      p.mass = ${bodyMass(system.rotors!.bodies!)};
      ${types > 1 && "p.kind = p._bodyKind;"}
    }

    fn leaveBody() {
      ${own.map((name) => `p.${name} = bead.${name};`)}
      if ((p._member & 0xffffu) != 0u) { total = Total(); }
    }

    /// For observers, which see the forces on the particle itself.
    fn showOwnSums() {
      ${sums.map(({ name }) => `${memberOf(name)} = bead${memberOf(name).slice(1)};`)}
    }

    fn arm() -> vec { return ${inBox(dimension, armOf())}; }

    /// Adds a force from the rest of the body, given along the body's axes. It has no part in the pressure.
    fn addInternalForce(alongAxes: vec3f) {
      let force = ${inBox(dimension, wgsl`${toSpace}(p.orientation, alongAxes)`)};
      p.force += force;
      p.virial += virialOf(arm(), force);
    }`;
}

/**
 * Statements that move the body's center by `p.shift`, and make that the shift of the particle itself. If the box is
 * about to be `sheared` by a step, the particle is placed so that the body has its shape afterwards.
 */
export const followBody = (sheared: boolean): Wgsl =>
  wgsl`
  p._center = displaced(p._center, p.shift);
  leaveBody();
  p.shift = between(displaced(p._center, arm()${sheared && " - dt * shearFlow(arm())"}), p.fixed);`;
