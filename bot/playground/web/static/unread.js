// Remembers which messages each person has had on screen.

export class Unread {
  #seen = new Set();

  mark(state, messages) {
    for (const { ts } of messages) this.#seen.add(`${state.me} ${ts}`);
  }

  among(state, messages) {
    return messages.filter(({ ts, author }) => author !== state.me && !this.#seen.has(`${state.me} ${ts}`));
  }
}
