// Asks the server. URLs are relative, so the page works under any path prefix.

// Held only here: a reload forgets it.
let apiKey = "";

export function useKey(key) {
  apiKey = key;
}

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A line of questions in which each one cancels the last, so that a slow answer never replaces a newer one. */
export class Latest {
  #controller = new AbortController();
  #timer;

  cancel() {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }

  /** Runs `task`, unless something else is asked or cancelled first. */
  after(milliseconds, task) {
    this.cancel();
    this.#timer = setTimeout(task, milliseconds);
  }

  /** Gives the answer, or null if it came too late. Throws a Refusal. */
  async get(path, parameters) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    const headers = apiKey ? { Authorization: `Bearer ${apiKey}` } : {};
    const url = `${path}?${new URLSearchParams(parameters)}`;
    const response = await fetch(url, { signal, headers, cache: "no-store" }).catch(() => null);
    const body = await response?.json().catch(() => null);
    if (signal.aborted) return null;
    if (!response) throw new Refusal("The server cannot be reached. Check that it is running, then try again.");
    if (response.ok && body) return body;
    throw new Refusal(body?.detail ?? `The server gave no usable answer (status ${response.status}).`, response.status);
  }
}
