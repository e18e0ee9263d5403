// Writes each library that the report's page uses as one module, with its licence, so that users need no Node.
// With --check it fails if those files are not what package-lock.json gives.

import {readFileSync, writeFileSync} from "node:fs";
import {buildSync} from "esbuild";

const USED = {diff: "diffArrays", jstat: "default"};

for (const [name, exported] of Object.entries(USED)) {
  const {version} = JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8"));
  const licence = readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim();
  const [{text}] = buildSync({
    stdin: {contents: `export {${exported}} from "${name}";`, resolveDir: "."},
    banner: {js: `/* ${name} ${version}, bundled by \`make format\`.\n\n${licence}\n*/`},
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  }).outputFiles;
  const file = `src/xbench/report/assets/libraries/${name}.js`;
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (readFileSync(file, "utf8") !== text) throw new Error(`${file} is out of date. Run make format.`);
}
