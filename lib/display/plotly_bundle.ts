/** Loaded only when a page is written: see page.ts. */
export { default } from "npm:plotly.js-dist-min@4.3.1/plotly.min.js" with { type: "text" };
