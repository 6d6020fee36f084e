#!/usr/bin/env node
// Runs the binary from this platform's package. `bridge` runs behind this, so stdio, signals and the exit code pass through.
"use strict";

const { spawn } = require("node:child_process");
const { isatty } = require("node:tty");

const IS_WINDOWS = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = IS_WINDOWS ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const NO_VERDICT = 2;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(NO_VERDICT);
}

/** @returns {string} */
function findBinary() {
  const name = `mcp-migrate-cli-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/mcp-migrate${IS_WINDOWS ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name} is not installed. It is an optional dependency, and not every platform has one.`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of SIGNALS) {
  // A terminal sends Ctrl-C to the child too, which would take a second one as an order to stop at once.
  // On Windows every signal comes from the console, and `kill` would end the child before it has cleaned up.
  const comesFromTerminal = IS_WINDOWS || (signal === "SIGINT" && isatty(0));
  process.on(signal, () => comesFromTerminal || child.kill(signal));
}
child.on("error", (error) => fail(`mcp-migrate could not be started: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
