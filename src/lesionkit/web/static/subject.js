// One photo being looked at: the user's choices, their history, and the server's latest answer.

export class Subject extends EventTarget {
  /** The server's answer to `choices`: `{ result, overlay, findings }`. */
  inspection = null;
  /** An outline that is drawn but not yet measured. A quick second stroke builds on it. */
  draft = null;
  picture = null;
  /** `{ message, retry }`, until the user's next step. `retry` is null where it would not help. */
  failure = null;

  #undo = [];
  #redo = [];
  #turn = Promise.resolve();
  #unanswered = 0;

  /** `inspect(choices, wantsPicture)` asks the server. */
  constructor(name, choices, inspect) {
    super();
    Object.assign(this, { name, choices, inspect });
  }

  get busy() {
    return this.#unanswered > 0;
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  /** Resolves once every change asked for so far has been answered. */
  get settled() {
    return this.#turn;
  }

  load() {
    return this.#inTurn(() => this.#adopt(this.choices));
  }

  change(changes) {
    const { outline } = changes;
    if (outline?.length) this.#tell({ draft: outline });
    return this.#inTurn(async () => {
      const before = this.choices;
      await this.#adopt({ ...before, ...changes }).finally(() => {
        if (this.draft === outline) this.draft = null;
      });
      this.#undo.push(before);
      this.#redo.length = 0;
    });
  }

  undo() {
    return this.#step(this.#undo, this.#redo);
  }

  redo() {
    return this.#step(this.#redo, this.#undo);
  }

  #step(from, to) {
    return this.#inTurn(async () => {
      if (!from.length) return;
      const before = this.choices;
      await this.#adopt(from.at(-1));
      from.pop();
      to.push(before);
    });
  }

  // Choices count only once the server has taken them, so the figures shown always belong to the outline shown.
  async #adopt(choices) {
    this.inspection = await this.inspect(choices, !this.picture);
    this.picture ??= this.inspection.picture;
    this.choices = choices;
  }

  // One request at a time, so that a slow answer never overwrites a later one.
  #inTurn(work) {
    this.#unanswered++;
    this.#tell({ failure: null });
    this.#turn = this.#turn.then(async () => {
      await work().catch(({ message, final }) => {
        this.failure = { message, retry: final ? null : () => this.#inTurn(work) };
      });
      this.#unanswered--;
      this.#tell({});
    });
    return this.#turn;
  }

  #tell(state) {
    Object.assign(this, state);
    this.dispatchEvent(new Event("change"));
  }
}
