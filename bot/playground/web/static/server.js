// Talks to the playground's server. Its secret is the part of the page's address after the #.

const CLOSED = "The playground cannot be reached. Run deskhand demo, and open the whole address that it prints.";

function address(person) {
  const url = new URL(`as/${person}`, location.href);
  url.searchParams.set("key", location.hash.slice(1));
  return url;
}

export async function send(person, deed) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(deed) };
  const reply = await fetch(address(person), request).catch(() => Promise.reject(new Error(CLOSED)));
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Calls `show` with all that the person sees, whenever it changes. Returns the way to stop. */
export function watch(person, show, lost) {
  const url = address(person);
  url.protocol = "ws:";
  const socket = new WebSocket(url);
  socket.onmessage = (event) => show(JSON.parse(event.data));
  socket.onclose = () => lost(CLOSED);
  return () => {
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
