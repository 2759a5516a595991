import { InputError, quoted } from "../../../kernels/core/errors.ts";
import type { FlockRecipe } from "../../../kernels/flock/observers.ts";
import { Camera } from "../../../kernels/render/camera.ts";
import { INK } from "../canvas.ts";
import { CATEGORIES, extent, rgb } from "../colors.ts";
import { Picture } from "../picture.ts";
import { type Checked, onlyOwn } from "./options.ts";

/** The default wingspan is 50, and birds in formation are about as far apart. */
const HALF_SPAN = 22;
/** Half of a bird, as lines from its centre line out to a wing tip, in half spans. */
const STROKES = [[[0, 0.3], [0, -0.45]], [[0, 0], [0.45, 0.15]], [[0.45, 0.15], [1, -0.2]]];

/** The view follows the flock. It is square, so that all the pictures of a run have one size. */
export function flockPicture(options: Checked): FlockRecipe<Picture> {
  onlyOwn("a flock", options, "color", "radius");
  const { color, radius = HALF_SPAN, size } = options;
  if (color !== undefined && color !== "mode") {
    throw new InputError(`picture: birds can be coloured by "mode", got ${quoted(color)}`);
  }
  return {
    needs: color ? ["positions", "modes"] : ["positions"],
    value(readings) {
      const positions = readings.positions.slice(), modes = readings.modes?.slice(), colors = CATEGORIES.map(rgb);
      return new Picture({ width: size, height: size }, (canvas) => {
        const spans = [0, 1].map((axis) => extent(positions.filter((_, at) => at % 2 === axis)));
        const side = Math.max(...spans.map(([low, high]) => high - low)) + 3 * radius;
        const camera = new Camera(spans.map(([low, high]) => (low + high - side) / 2), [side, side], options);
        const reach = radius * camera.scale, thickness = Math.max(reach / 8, 1);
        for (let bird = 0; 2 * bird < positions.length; bird++) {
          const [x, y] = camera.project(positions.subarray(2 * bird)), ink = color ? colors[modes[bird]] : INK;
          if (reach < 2) {
            canvas.within(x, y, Math.floor(x) + 1, Math.floor(y) + 1, (_x, _y, pixel) => canvas.paint(pixel, ink, 0.6));
            continue;
          }
          for (const hand of [-1, 1]) {
            for (const stroke of STROKES) {
              const [from, to] = stroke.map(([out, ahead]) => [x + hand * out * reach, y - ahead * reach]);
              canvas.line(from, to, ink, thickness);
            }
          }
        }
      });
    },
  };
}
