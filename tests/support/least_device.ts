/**
 * Preloaded, this gives a whole process devices with WebGPU's default limits and no optional features.
 * It is loaded by `require`, which fails if it imports anything.
 */
const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function () {
  return requestDevice.call(this);
};

// Deno does not hold a kernel to the limit on workgroup memory, but its compiler refuses a `@size` that is too small.
const { createShaderModule } = GPUDevice.prototype;
GPUDevice.prototype.createShaderModule = function ({ code, ...descriptor }) {
  const members = [...code.matchAll(/var<workgroup> ([^;]*);/g)].map(([, member]) => `@align(16) ${member}`);
  const check = `
    struct WorkgroupMemory { ${members.join(", ")} }
    struct WorkgroupLimit { @size(16384) memory: WorkgroupMemory }`;
  return createShaderModule.call(this, { ...descriptor, code: members.length > 0 ? code + check : code });
};
