// Hears from the program when something has changed, and knows whether it is there.

const reconnectDelay = 1000;
const longestSilence = 6000; // three of its heartbeats

export const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

export function connect(page) {
  const socket = new WebSocket(new URL("live", import.meta.url).href.replace("http", "ws"));
  let silence;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(page.onOnline, longestSilence, false);
    page.onOnline(true);
    if (data === "changed") page.onChange();
  };
  socket.onclose = async () => {
    clearTimeout(silence);
    page.onOnline(false);
    // Browsers hold a WebSocket back for longer after each failure, so a plain request finds out when to try.
    do await sleep(reconnectDelay);
    while (!await isAnswering(page));
    connect(page);
  };
}

async function isAnswering(page) {
  const response = await fetch(import.meta.url).catch(() => null);
  if (response?.status === 403) page.onRefusal(await response.text());
  return response?.ok;
}

// oneAtATime turns the calls that come while work runs into one more run, so that requests neither pile up nor overtake each other.
export function oneAtATime(work) {
  let isDue = false, isRunning = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
