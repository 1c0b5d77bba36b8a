// Keys and clicks take effect one after another, so that a quick hand loses none and each sees the last one's result.

const waiting = [];
let running = false;

export const isBusy = () => running;

/** If a step gives `false`, it was refused. The steps behind it were meant for its result, so they are dropped. */
export async function inTurn(step) {
  waiting.push(step);
  if (running) return;
  running = true;
  try {
    while (waiting.length) {
      const result = waiting.shift()();
      if ((result instanceof Promise ? await result : result) === false) break;
    }
  } finally {
    waiting.length = 0;
    running = false;
  }
}
