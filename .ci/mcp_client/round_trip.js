// Drives `axiom-tui mcp` with the TypeScript SDK's client, which holds the structured content of
// every result, errors too, to the tool's output schema.
// Usage: node round_trip.js COMMAND PYTHON, where PYTHON has the project's test tools.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, python] = process.argv.slice(2).map((path) => resolve(path));
const project = fileURLToPath(new URL("../..", import.meta.url));
const run = promisify(execFile);
const root = await realpath(await mkdtemp(join(tmpdir(), "axiom-mcp-")));
const cart = join(root, "cart.py");

async function withServer(waitSeconds, work) {
  const client = new Client({ name: "typescript-client", version: "1" });
  const args = ["mcp", "--root", root, "--wait", String(waitSeconds)];
  await client.connect(new StdioClientTransport({ command, args }));
  try {
    // Listing is what gives the client the schemas to validate against.
    const { tools } = await client.listTools();
    assert.equal(tools.filter((tool) => tool.outputSchema).length, tools.length);
    return await work(client);
  } finally {
    await client.close();
  }
}

async function gets(client, tool, args = {}) {
  const result = await client.callTool({ name: `axiom_${tool}`, arguments: args });
  assert.ok(!result.isError, result.content[0].text);
  return result.structuredContent;
}

async function isRefused(client, tool, args, code) {
  const result = await client.callTool({ name: `axiom_${tool}`, arguments: args });
  assert.equal(result.isError, true, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  assert.equal(result.structuredContent.code, code);
  return result.structuredContent;
}

// Opens the app, and presses its keys once a call waits for this digest.
function personDecides(digest, ...reason) {
  const script = fileURLToPath(new URL("decide_by_keys.py", import.meta.url));
  const env = { ...process.env, PYTHONPATH: project, XDG_CONFIG_HOME: join(root, "config") };
  return run(python, [script, root, digest, ...reason], { env });
}

const confirming = (digest) => ({ bundle: digest, confirmDigest: digest });

async function sealAndApprove(client) {
  const source = { type: "inline", content: "RATE = 1.2\n" };
  const plan = {
    apiVersion: "axiom.dev/v2",
    kind: "Plan",
    name: "raise-tax",
    intent: "Follow the new tax law",
    artifacts: [{ path: "cart.py", op: "overwrite", source }],
  };
  assert.equal((await gets(client, "plan_validate", { plan })).ok, true);
  const bundle = await gets(client, "plan_compile", { plan });
  const digest = bundle.manifestDigest;
  assert.equal((await gets(client, "check", { bundle })).verdict, "pass");
  assert.match((await gets(client, "apply_dry_run", { bundle: digest })).diff, /^\+RATE = 1\.2$/m);

  await isRefused(client, "apply", { bundle }, "ERR_CONFIRM_DIGEST_MISMATCH");
  const branching = await gets(client, "apply", { ...confirming(digest), mode: "pr" });
  assert.deepEqual([branching.status, branching.error.code], ["failed", "ERR_GIT_NOT_REPO"]);
  await isRefused(client, "plan_compile", { plan: {} }, "ERR_INVALID_PLAN");
  await isRefused(client, "status", { root: project }, "ERR_ROOT_NOT_ALLOWED");
  assert.equal(await readFile(cart, "utf8"), "RATE = 1.19\n");

  const applying = gets(client, "apply", confirming(digest));
  const [result] = await Promise.all([applying, personDecides(digest)]);
  assert.equal(result.status, "applied");
  assert.equal(await readFile(cart, "utf8"), "RATE = 1.2\n");
  return digest;
}

async function writeAndReject(client) {
  const files = [{ path: "cart.py", op: "delete" }];
  const preview = await gets(client, "write", { files });
  assert.equal(preview.status, "preview");
  const confirmDigest = preview.manifestDigest;
  const writing = isRefused(client, "write", { files, confirmDigest }, "ERR_CONFIRM_DIGEST_MISMATCH");
  const [error] = await Promise.all([writing, personDecides(confirmDigest, "We need the cart")]);
  assert.equal(error.details.reason, "rejected");
  assert.match(error.message, /We need the cart/);
}

async function afterARestart(client, digest) {
  const manifestDigest = digest;
  assert.equal((await gets(client, "review_wait", { manifestDigest })).status, "applied");
  const error = await isRefused(client, "rollback", { manifestDigest }, "ERR_CONFIRM_DIGEST_MISMATCH");
  assert.equal(error.details.reason, "pending");
  const undo = error.details.manifestDigest;
  assert.equal((await gets(client, "review_wait", { manifestDigest: undo })).status, "pending");
  assert.deepEqual((await gets(client, "status")).waiting, [undo]);

  await run(command, ["apply", undo, "--confirm", undo, "--root", root]);
  assert.equal((await gets(client, "rollback", { manifestDigest })).status, "rolled-back");
  assert.equal(await readFile(cart, "utf8"), "RATE = 1.19\n");
  const { contents } = await client.readResource({ uri: `axiom://manifest/${digest.slice(7)}` });
  assert.equal(JSON.parse(contents[0].text).manifestDigest, digest);
}

try {
  await writeFile(cart, "RATE = 1.19\n");
  const digest = await withServer(50, async (client) => {
    const applied = await sealAndApprove(client);
    await writeAndReject(client);
    return applied;
  });
  await withServer(0, (client) => afterARestart(client, digest));
  console.log("The TypeScript client's round trip passed.");
} finally {
  await rm(root, { recursive: true, force: true });
}
