/** Preloaded, this gives every test a device with WebGPU's default limits and no optional features. */
const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function () {
  return requestDevice.call(this);
};
