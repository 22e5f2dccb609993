// mcp-client.cjs SDK-DIRECTORY CALLS
//
// Connects the official SDK's client to errand mcp and makes CALLS, a JSON array of [tool, arguments].
// Prints the tools on offer, and then each call's result, as lines of JSON.
const [sdk, calls] = process.argv.slice(2);
const load = require("node:module").createRequire(`${sdk}/package.json`);
const { Client } = load("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = load("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test", version: "1" });

  await client.connect(new StdioClientTransport({ command: "errand", args: ["mcp"], env: process.env }));
  await client.ping();
  console.log(JSON.stringify((await client.listTools()).tools.map((tool) => tool.name)));
  for (const [name, args] of JSON.parse(calls)) {
    let progress = 0;
    const result = await client.callTool({ name, arguments: args }, undefined, { onprogress: () => progress++ });

    console.log(JSON.stringify({ name, progress, failed: result.isError, text: result.content[0].text }));
  }
  await client.close();
}

main();
