/** Pictures, plots and notebooks. */
export type { View } from "../../kernels/render/camera.ts";
export type { Colormap, ColorOptions, ColorScale } from "./colors.ts";
export type { Labels } from "./figures/chart.ts";
export type { PlotOptions, Series, Theory } from "./figures/curves.ts";
export { Figure, setPlotlyUrl } from "./figures/figure.ts";
export { plot } from "./figures/plot.ts";
export type { PlotlyFigure } from "./figures/plotly.ts";
export * from "./figures/spatial.ts";
export type { TablePlotOptions } from "./figures/table_plot.ts";
export type { MediaBundle } from "./html.ts";
export { Movie, movie } from "./movie.ts";
export { show } from "./notebook/show.ts";
export type { Showable } from "./page.ts";
export { Picture } from "./picture.ts";
export { picture } from "./pictures/observer.ts";
export type { PictureOptions } from "./pictures/options.ts";
