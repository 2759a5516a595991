/** A fault in a file, to which the reader adds the file's name and the line: its present one, `line`, or none for 0. */
export class LineError extends Error {
  constructor(message: string, readonly line?: number) {
    super(message);
  }
}
