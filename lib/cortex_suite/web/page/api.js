// The daemon: signing in, calling an operation, and hearing of changes.

const TOKEN = "cortex.token";
export const UNAUTHORIZED = 401;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 15000;

// Read once. If another workspace's daemon takes this port, its token must not send our edits there.
let token = null;

/** Tells of `signedout`, `stream` (its state as `detail`), `knowledgeChanged` and `activityChanged`. */
export const daemon = new EventTarget();

const tell = (name, detail) => daemon.dispatchEvent(new CustomEvent(name, { detail }));

async function post(path, body, headers = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The daemon does not answer. `cortex dashboard` starts it again.");
  });
  const data = await response.json();
  if (response.ok) return data;
  throw new Error(data.message ?? data.error, { cause: response.status });
}

/** Trade the address's ticket, if it has one, for the token. Returns whether there is a token. */
export async function signIn() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket) {
    history.replaceState(null, "", location.pathname);
    try {
      localStorage.setItem(TOKEN, (await post("/api/session", { ticket })).token);
    } catch (error) {
      if (error.cause !== UNAUTHORIZED) throw error; // a spent ticket leaves the token that it bought
    }
  }
  token = localStorage.getItem(TOKEN);
  return token !== null;
}

export async function call(operation, given = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  try {
    return await post(`/api/call/${operation}`, given, headers);
  } catch (error) {
    if (error.cause === UNAUTHORIZED) tell("signedout");
    throw error;
  }
}

export function listen(retryMs = FIRST_RETRY_MS) {
  const address = `${location.origin.replace("http", "ws")}/stream`;
  const socket = new WebSocket(address, ["cortex", `token.${token}`]);
  socket.onopen = () => {
    if (retryMs > FIRST_RETRY_MS) tell("knowledgeChanged"); // it may have, while we could not hear
    retryMs = FIRST_RETRY_MS;
    tell("stream", "live");
  };
  socket.onmessage = ({ data }) => {
    const type = JSON.parse(data).payload?.eventType;
    if (type === "knowledgeChanged" || type === "activityChanged") tell(type);
  };
  socket.onclose = () => {
    tell("stream", "offline");
    setTimeout(() => listen(Math.min(2 * retryMs, LONGEST_RETRY_MS)), retryMs);
  };
}
