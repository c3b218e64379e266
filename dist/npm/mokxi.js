#!/usr/bin/env node
// Runs the binary from this platform's package, and stands in for it until it ends.
"use strict";

const { execFileSync, spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");

/** The exit code that mokxi has for a run that could not start. */
const CANNOT_RUN = 2;
const WINDOWS = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(CANNOT_RUN);
}

function findBinary() {
  /** @type {{version: string, optionalDependencies: Record<string, string>}} */
  const { version, optionalDependencies } = JSON.parse(readFileSync(`${__dirname}/package.json`, "utf8"));
  const platform = `${process.platform}-${process.arch}`;
  const name = `@mokxi/cli-${platform}`;
  if (!(name in optionalDependencies)) {
    fail(`mokxi has no prebuilt binary for ${platform}. To build it, see https://github.com/mokxiorg/sim-action`);
  }
  try {
    return require.resolve(`${name}/mokxi${WINDOWS ? ".exe" : ""}`);
  } catch {
    return fail(
      `${name}@${version}, the package with mokxi's binary for this machine, is not installed.\n` +
        "It is left out by --omit=optional, and by a node_modules or lock file that was made on another platform.\n" +
        `Run: npm install --include=optional @mokxi/cli@${version}`,
    );
  }
}

/** Whether a terminal sends its Ctrl+C to this process, and so to the binary as well. */
function inForeground() {
  if (WINDOWS) return true;
  if (process.platform === "darwin") return execFileSync("/bin/ps", ["-ostat=", `-p${process.pid}`]).includes("+");
  const stat = readFileSync("/proc/self/stat", "utf8");
  const [, , pgrp, , , tpgid] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return pgrp === tpgid;
}

// Before the binary starts, so that no signal can end this process and leave the binary behind.
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
  process.on(signal, () => binary.kill(signal));
}
for (const signal of /** @type {const} */ (["SIGINT", "SIGQUIT"])) {
  process.on(signal, () => inForeground() || binary.kill(signal));
}

const binary = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
binary.on("error", (error) => fail(`cannot run mokxi: ${error.message}`));
binary.on("exit", (code, signal) => {
  if (signal === null) process.exit(code ?? CANNOT_RUN);
  // End by the same signal, or else with a shell's code for it: Node ignores some, and SIGUSR1 starts its debugger.
  process.exitCode = 128 + constants.signals[signal];
  if (signal !== "SIGUSR1") process.removeAllListeners(signal).kill(process.pid, signal);
});
