import { load, NdArray, save, Table } from "../../mod.ts";
import { assert } from "../support/assert.ts";
import { scratchFolder } from "../support/task.ts";
import { python } from "./tools.ts";

const counting = (type, ...shape) =>
  new NdArray({ data: new type(shape.reduce((a, b) => a * b)).map((_, at) => at / 3 - 4), shape });

const VTK = `import numpy
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLImageDataWriter
def read(reader, name):
    reader.SetFileName(name)
    reader.Update()
    return reader.GetOutput()
def seen(image):
    points, arrays = image.GetDimensions(), image.GetPointData()
    found = dict(spacing=image.GetSpacing(), origin=image.GetOrigin(), last=image.GetPoint(image.GetNumberOfPoints() - 1))
    for at in range(arrays.GetNumberOfArrays()):
        found[arrays.GetArrayName(at)] = vtk_to_numpy(arrays.GetArray(at)).reshape(*points[::-1], -1).swapaxes(0, 2).squeeze()
    return found
`;

const ARRAYS = {
  w: counting(Float32Array, 2, 3, 4),
  'φ <"A"> & B': counting(Float64Array, 2, 3, 4),
  flow: counting(Int32Array, 2, 3, 4, 3),
};
const MESH = { ...ARRAYS, box: [1, 6, 2], origin: [-1, 0, 0.5] };

Deno.test("VTK finds the values of image data, in both of its formats", async () => {
  await using folder = await scratchFolder();
  await save(`${folder.path}/mesh.vti`, MESH);
  await save(`${folder.path}/mesh.vtk`, { w: MESH.w, box: MESH.box, origin: MESH.origin });
  await save(`${folder.path}/hexagonal.vti`, { w: counting(Float32Array, 3, 3), box: [3, 3], crystal: "hexagonal" });
  const [xml, hexagonal, legacy] = await python(
    folder.path,
    `${VTK}
result = [seen(read(vtkXMLImageDataReader(), name)) for name in ["mesh.vti", "hexagonal.vti"]]
result.append(seen(read(vtkStructuredPointsReader(), "mesh.vtk")))`,
  );
  for (const [name, array] of Object.entries(ARRAYS)) assert.deepEqual(xml[name], array.toArray(), name);
  assert.deepEqual([xml.spacing, xml.origin], [[0.5, 2, 0.5], MESH.origin]);
  assert.deepEqual([legacy.w, legacy.spacing, legacy.origin], [xml.w, xml.spacing, xml.origin]);
  assert.deepEqual(hexagonal.last, [1, Math.sqrt(3), 0]);
});

Deno.test("image data reads the same in every encoding that VTK writes", async () => {
  await using folder = await scratchFolder();
  await save(`${folder.path}/mesh.vti`, MESH);
  const names = await python(
    folder.path,
    `${VTK}
import itertools
result = []
for settings in itertools.product([0, 1, 2], [0, 1], [0, 1], [0, 1], [32, 64]):
    writer = vtkXMLImageDataWriter()
    for name, value in zip(["DataMode", "EncodeAppendedData", "CompressorType", "ByteOrder", "HeaderType"], settings):
        getattr(writer, "Set" + name)(value)
    result.append("_".join(map(str, settings)) + ".vti")
    writer.SetBlockSize(64)
    image = read(vtkXMLImageDataReader(), "mesh.vti")
    image.GetPointData().GetArray(1).SetName("φ")
    writer.SetInputData(image)
    writer.SetFileName(result[-1])
    writer.Write()`,
  );
  const { 'φ <"A"> & B': φ, ...rest } = MESH;
  assert.equal(names.length, 48);
  for (const name of names) assert.deepEqual(await load(`${folder.path}/${name}`), { ...rest, φ }, name);
});

Deno.test("NumPy finds the values of arrays and tables, and its own come back", async () => {
  await using folder = await scratchFolder();
  const table = new Table(["step", "U"], [{ step: 0, U: -1 / 3 }, { step: 10, U: 1e-300 }]);
  await save(`${folder.path}/one.npy`, ARRAYS.w);
  await save(`${folder.path}/all.npz`, ARRAYS);
  for (const name of ["log.npz", "log.csv"]) await save(`${folder.path}/${name}`, table);
  const [one, all, archived, text] = await python(
    folder.path,
    `import numpy
log = numpy.genfromtxt("log.csv", delimiter=",", names=True)
result = [numpy.load("one.npy"), dict(numpy.load("all.npz")), dict(numpy.load("log.npz")), {n: log[n] for n in log.dtype.names}]
numpy.savez_compressed("back.npz", w=numpy.asfortranarray(result[0]))
numpy.savetxt("back.csv", log, delimiter=",", header="step,U")`,
  );
  assert.deepEqual(one, ARRAYS.w.toArray());
  for (const [name, array] of Object.entries(ARRAYS)) assert.deepEqual(all[name], array.toArray());
  for (const columns of [archived, text]) assert.deepEqual(columns, { step: [0, 10], U: table.column("U") });
  assert.deepEqual((await load(`${folder.path}/back.npz`)).w, ARRAYS.w);
  assert.deepEqual((await load(`${folder.path}/back.csv`)).rows, table.rows);
});
