// The page's end of the worker: one request at a time, and a way to stop it.
/* exported Python */
const Python = (() => {
  const root = new URL(document.documentElement.dataset.content_root, location.href);
  const fromDisk = location.protocol === "file:";
  let addresses, worker, active;
  let queue = [];

  // Where Pyodide, the editor and the library are: beside the book, or on a public host.
  function locate() {
    const index = new URL("_live/index.json", root);
    const absolute = (_, value) => (typeof value === "string" ? new URL(value, index).href : value);
    addresses ??= fetch(index, { cache: "no-cache" })
      .then(async (response) => JSON.parse(await response.text(), absolute))
      .catch((fault) => {
        addresses = undefined;
        throw fault;
      });
    return addresses;
  }

  function finish(reply) {
    const job = active;
    active = undefined;
    if (reply.broken) end();
    job.resolve(reply);
    next();
  }

  function end() {
    worker?.terminate();
    worker = undefined;
    dispatchEvent(new Event("python-ended"));
  }

  async function next() {
    if (active || !queue.length) return;
    const job = (active = queue.shift());
    if (!worker) job.onOutput({ kind: "status", text: "Loading Python…" });
    const found = await locate().catch(() => null);
    if (job !== active) return;
    if (!found) return finish({ broken: "start" });
    if (!worker) {
      const own = (worker = new Worker(found.worker, { type: "module" }));
      own.onmessage = ({ data }) => {
        if (own !== worker || !active) return;
        if (data.reply) finish(data.reply);
        else active.onOutput(data.output);
      };
      own.onerror = () => own === worker && active && finish({ broken: "start" });
    }
    worker.postMessage({ addresses: found, request: job.request });
  }

  // Resolves with the kernel's reply, or with {stopped} or {broken}. It never rejects.
  function ask(request, onOutput = () => {}) {
    if (fromDisk) return Promise.resolve({ broken: "disk" });
    return new Promise((resolve) => {
      // A request that only starts Python hands its progress to whoever now waits for it.
      if (active && !active.request) active.onOutput = onOutput;
      if (active) onOutput({ kind: "status", text: active.request ? "Waiting for another cell…" : "Loading Python…" });
      queue.push({ request, onOutput, resolve });
      next();
    });
  }

  // Ending the worker is the only way to stop a loop. The next request starts a new one.
  function stop() {
    const jobs = [active, ...queue];
    active = undefined;
    queue = [];
    end();
    for (const job of jobs) job?.resolve({ stopped: true });
  }

  const warmUp = () => worker || active || ask(null);
  return { ask, stop, warmUp, locate, fromDisk };
})();
