// Loads the tools and calls one as OpenCode does: `node call.js NAME ARGUMENTS DIRECTORY`.
// With no name it prints each tool's JSON Schema. A line on standard input cancels the call.
import { tool } from "@opencode-ai/plugin"
import * as exported from "./built/tools/aget.js"

const z = tool.schema
const tools = Object.fromEntries(Object.entries(exported).map(([name, made]) => [`aget_${name}`, made]))
const [name, given, directory] = process.argv.slice(2)

if (name) {
  const cancel = new AbortController()
  process.stdin.on("data", () => cancel.abort())
  const args = z.strictObject(tools[name].args).parse(JSON.parse(given))
  console.log(await tools[name].execute(args, { directory, abort: cancel.signal }))
  process.stdin.destroy()
} else {
  const schemas = Object.entries(tools).map(([name, { args }]) => [name, z.toJSONSchema(z.object(args))])
  console.log(JSON.stringify(Object.fromEntries(schemas)))
}
