// OpenCode names each tool after this file and its export: aget_fetch, aget_batch and so on.
import { tool } from "@opencode-ai/plugin"
import { defineTools } from "../lib/aget_args"

export const {
  fetch, batch, map, crawl, search_page, extract, interact, artifacts_list, artifacts_inspect,
  doctor, session_list, session_inspect, session_import_chrome,
} = defineTools(tool)
