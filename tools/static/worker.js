// Python, off the page's thread. It starts Pyodide, fetches packages, and relays for tools/kernel.
const tell = (output) => postMessage({ output });
const status = (text) => tell({ kind: "status", text });

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave ${response.status}`);
  return response;
}

async function start({ pyodide: indexURL, stdlib: stdLibURL, numpy, library, packages }) {
  let steps = 0;
  const counted = (value) => (status(`Loading Python: ${++steps} of 4…`), value);
  const bytes = (url) => fetched(url).then((response) => response.arrayBuffer()).then(counted);
  const starting = import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) =>
    loadPyodide({ indexURL, stdLibURL, packageBaseUrl: packages, env: { MPLBACKEND: "agg" } }),
  );
  const [pyodide, ...archives] = await Promise.all([starting.then(counted), ...[library, numpy].filter(Boolean).map(bytes)]);
  const extractDir = pyodide.pyimport("site").getsitepackages()[0];
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  if (!numpy) await load(pyodide, ["numpy"]);
  counted(pyodide.pyimport("bounded_agents"));
  const page = pyodide.pyimport("kernel.page").Page((json) => tell(JSON.parse(json)));
  page.take_over();
  return { pyodide, page, packages };
}

// Pyodide reports a failed download to a callback, and carries on.
async function load(pyodide, wheels) {
  const faults = [];
  await pyodide.loadPackage(wheels, { messageCallback() {}, errorCallback: (fault) => faults.push(fault) });
  if (faults.length) throw new Error(faults.join(" "));
}

// Wheels are loaded by address, so that the host's own numpy never replaces the one in use.
async function install({ pyodide, packages }, name) {
  status(`Loading ${name}, which is needed only once…`);
  const lock = (await (await fetched(`${packages}pyodide-lock.json`)).json()).packages;
  const wanted = new Set([name]);
  for (const each of wanted) lock[each].depends.forEach((dependency) => wanted.add(dependency));
  const loaded = ["numpy", ...Object.keys(pyodide.loadedPackages)].map((each) => each.replaceAll("_", "-"));
  const addresses = (names) =>
    names.filter((each) => !loaded.includes(each)).map((each) => new URL(lock[each].file_name, packages).href);
  // The package itself comes last, so that it is never there without what it needs.
  await load(pyodide, addresses([...wanted].slice(1)));
  await load(pyodide, addresses([name]));
}

async function answer(python, request) {
  const tried = new Set();
  for (;;) {
    const reply = JSON.parse(python.page.handle(JSON.stringify(request)));
    if (!reply.needs || tried.has(reply.needs)) return reply;
    tried.add(reply.needs);
    tell({ kind: "clear" });
    try {
      await install(python, reply.needs);
    } catch {
      return reply;
    }
  }
}

let python;
onmessage = async ({ data: { addresses, request } }) => {
  try {
    python ??= await start(addresses);
    postMessage({ reply: request ? await answer(python, request) : {} });
  } catch (fault) {
    postMessage({ reply: { broken: python ? "crash" : "start", detail: String(fault.message) } });
  }
};
