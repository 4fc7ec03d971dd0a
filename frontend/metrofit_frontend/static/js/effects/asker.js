/** Reads values off the curve: asks each new fit the questions, and withdraws old replies. */

import { NOT_A_NUMBER } from "../data/typed.js";
import { explain } from "../server/http.js";
import { chosenName, NO_REPLIES, NO_REPLY } from "../state.js";
import { viewOf } from "../store.js";

/**
 * @import { Api } from "../server/api.js"
 * @import { Reply, State } from "../state.js"
 * @import { Store } from "../store.js"
 */

/**
 * Start this before any view subscribes, so that none sees a reply beside a newer fit.
 * @param {Store} store
 * @param {Api} api
 */
export function startAsker(store, api) {
  let work = new AbortController();

  store.subscribe(
    viewOf(["fitId", "status", "questions", "model"], ({ fitId, status, questions }) => {
      work.abort();
      work = new AbortController();
      store.update(NO_REPLIES);
      if (!fitId || status !== "done") return;
      const { signal } = work;
      const about = { id: fitId, model: chosenName(store.state), signal };
      const dated = Boolean(store.state.settings.x_origin);
      /** @param {Partial<State>} changes */
      const show = (changes) => signal.aborted || store.update(changes);
      ask(questions.x, dated, (x) => api.predict(about, x)).then((prediction) => {
        show({ prediction });
      });
      ask(questions.y, false, (y) => api.invert(about, y, questions.replicates)).then((inversion) =>
        show({ inversion }),
      );
      ask(questions.expression, true, (text) => api.derive(about, text)).then((derived) => {
        show({ derived });
      });
    }),
  );
}

/**
 * @template Reading
 * @param {number | string | null} typed
 * @param {boolean} takesText Such as a date, which the server then judges.
 * @param {(value: number | string) => Promise<Reading>} read
 * @returns {Promise<Reply<Reading>>}
 */
async function ask(typed, takesText, read) {
  if (typed === null) return NO_REPLY;
  if (typeof typed === "string" && !takesText) return { trouble: NOT_A_NUMBER };
  try {
    return { reading: await read(typed) };
  } catch (error) {
    return { trouble: explain(error) };
  }
}
