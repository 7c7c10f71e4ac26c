// node precompile.mjs PYODIDE PROJECT: runs precompile.py in Pyodide, on the current folder.
import { pathToFileURL } from "node:url";

const [folder, project] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/here", process.cwd());
pyodide.mountNodeFS("/project", project);
pyodide.runPython("import runpy; runpy.run_path('/project/tools/precompile.py', run_name='__main__')");
