/** The little of the DOM that we use. A published package may not refer to TypeScript's own declarations of it. */

export interface PageEvent {
  readonly key: string;
  readonly clientX: number;
  readonly clientY: number;
  readonly deltaY: number;
  readonly pointerId: number;
  readonly shiftKey: boolean;
  readonly ctrlKey: boolean;
  readonly metaKey: boolean;
  preventDefault(): void;
}

/** Any element, with the properties of those that have more. */
export interface PageElement {
  readonly ownerDocument: PageDocument;
  readonly style: Record<string, string>;
  readonly clientWidth: number;
  readonly isConnected: boolean;
  textContent: string;
  innerHTML: string;
  value: string;
  src: string;
  href: string;
  hidden: boolean;
  disabled: boolean;
  width: number;
  height: number;
  append(...children: (PageElement | string)[]): void;
  replaceChildren(...children: (PageElement | string)[]): void;
  remove(): void;
  querySelector(selector: string): PageElement;
  querySelectorAll(selector: string): PageElement[];
  addEventListener(type: string, listener: (event: PageEvent) => void, options?: object): void;
  setPointerCapture(id: number): void;
  decode(): Promise<void>;
  getContext(kind: "2d"): {
    drawImage(image: PageElement, x: number, y: number, width?: number, height?: number): void;
  };
  getContext(kind: "webgpu"): {
    configure(options: { device: GPUDevice; format: GPUTextureFormat }): void;
    getCurrentTexture(): GPUTexture;
  };
  toDataURL(): string;
}

export interface PageDocument {
  readonly body: PageElement;
  readonly activeElement: PageElement;
  createElement(tag: string): PageElement;
  querySelector(selector: string): PageElement;
}

/** What `globalThis` is in a page. */
export interface PageWindow {
  readonly document: PageDocument;
  requestAnimationFrame(callback: () => void): void;
}
