// Finds the binary. npm installs only the optional dependency whose `os` and `cpu` are this machine's.

const { version, optionalDependencies } = require("../package.json") as {
  version: string
  optionalDependencies: Record<string, string>
}

const PREFIX = "@npcc/cli-"

/** The path of the npcc binary. If there is none, it throws an `Error` that says what to do. */
export function binaryPath(): string {
  if (process.env.NPCC_BINARY) return process.env.NPCC_BINARY
  const platform = `${process.platform}-${process.arch}`
  const name = PREFIX + platform
  if (!(name in optionalDependencies)) {
    const others = Object.keys(optionalDependencies).map((other) => other.slice(PREFIX.length))
    throw new Error(
      `npcc has no binary for ${platform}, only for ${others.join(", ")}. ` +
        "Build one from npcc's source with `cargo install --locked --path cli`, and set NPCC_BINARY to its path.",
    )
  }
  try {
    return require.resolve(`${name}/npcc${process.platform === "win32" ? ".exe" : ""}`)
  } catch (cause) {
    throw new Error(
      `npcc's binary for ${platform} is not installed: run \`npm install ${name}@${version}\`. It is left out by ` +
        "--omit=optional, on a Linux without glibc, and when node_modules is copied from another platform.",
      { cause },
    )
  }
}
