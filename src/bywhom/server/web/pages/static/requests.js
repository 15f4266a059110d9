// Stored text comes only within pages that the server has escaped. No script here makes HTML of a string.

export const proof = document.querySelector("meta[name=proof]").content;
export const UNREACHABLE = "The server cannot be reached. Nothing is lost; try again.";

/** Another of this site's pages, as a document. A `refresh` is left out of the audit trail. */
export function load(address, refresh = false) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("GET", address);
    request.responseType = "document";
    if (refresh) request.setRequestHeader("Bywhom-Refresh", "1");
    request.onload = () => (request.status === 200 && request.response ? resolve(request.response) : reject(request));
    request.onerror = () => reject(request);
    request.send();
  });
}

/** Gives the address to go to next, or throws what the server said. */
export function post(address, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.responseType = "json";
    request.setRequestHeader("Bywhom-Proof", proof);
    if (onProgress) request.upload.onprogress = onProgress;
    request.onload = () => {
      const { next, message, quotes = [] } = request.response ?? {};
      if (next) return resolve(next);
      const said = message ?? `The server failed (${request.status}). Nothing is lost; try again.`;
      reject(new Error([said, ...quotes.map((quote) => `“${quote}”`)].join(" ")));
    };
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.send(body);
  });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const isPlainClick = (event) => !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
