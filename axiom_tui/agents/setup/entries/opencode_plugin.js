// Written by `axiom-tui init`, which replaces this file. It passes opencode's events to
// `axiom-tui hook`, so that what the agent writes is reviewed.
import { spawn } from "node:child_process"

const COMMAND = []
// The user's own plugin loads in every project, so a hook that cannot start stops nothing there.
const REQUIRED = !COMMAND.includes("user")
// The plugin that `axiom-tui run` supplies holds no edit.
const HOLDS = !COMMAND.includes("workspace")

export const AxiomReview = async ({ client, directory }) => {
  const sessions = new Map()
  const parents = new Map()
  // The project's and the user's plugin both load, and `opencode run` loads them again to go on
  // after a stop. Every copy hears the next stop, so they must agree on it.
  const shared = Symbol.for(`axiom-tui ${directory}`)
  const { closingMessages, stops } = (globalThis[shared] ??= { closingMessages: new Map(), stops: new Set() })

  // A subagent has a session of its own, and its work belongs to the one that started it.
  const topOf = (session) => (parents.has(session) ? topOf(parents.get(session)) : session)

  const ask = (sender, event, fields = {}) =>
    new Promise((resolve) => {
      const session = topOf(sender)
      const hook = spawn(COMMAND[0], COMMAND.slice(1), { cwd: directory })
      const waiting = sessions.get(session) ?? new Set()
      sessions.set(session, event.endsWith("ToolUse") ? waiting.add(hook) : waiting)
      let output = ""
      const finish = (failure) => {
        waiting.delete(hook)
        const answer = failure || !output ? {} : JSON.parse(output)
        resolve({ failure, reply: answer.hookSpecificOutput ?? answer })
      }
      hook.stdout.setEncoding("utf8").on("data", (text) => (output += text))
      hook.stderr.resume()
      hook.stdin.on("error", () => {})
      hook.on("error", (error) => finish(REQUIRED && error.message))
      hook.on("close", (code, signal) => finish(signal ?? (REQUIRED && code && `exit code ${code}`)))
      const common = { hook_event_name: event, session_id: session, cwd: directory }
      hook.stdin.end(JSON.stringify({ ...common, ...fields }))
    })

  const call = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args })

  // opencode has no hook that keeps a turn open, so the answer to a stop goes in as a prompt.
  const stop = async (session) => {
    // A hook that still waits belongs to a call that the user interrupted.
    for (const hook of sessions.get(session) ?? []) hook.kill("SIGTERM")
    const { reply } = await ask(session, "Stop", { last_assistant_message: closingMessages.get(session) })
    if (reply.decision !== "block") return
    await client.session.prompt({ path: { id: session }, body: { parts: [{ type: "text", text: reply.reason }] } })
  }

  return {
    "tool.execute.before": async (input, output) => {
      if (!HOLDS) return
      const { failure, reply } = await ask(input.sessionID, "PreToolUse", call(input, output.args))
      if (failure) {
        throw new Error(`The review's hook failed (${failure}). Ask your user to run \`axiom-tui doctor\`.`)
      }
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    "tool.execute.after": async (input, output) => {
      const { reply } = await ask(input.sessionID, "PostToolUse", call(input, input.args))
      const text = reply.additionalContext
      if (text && Array.isArray(output.content)) output.content.push({ type: "text", text })
      else if (text) output.output += `\n\n${text}`
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parents.has(sessionID)) return
      closingMessages.delete(sessionID)
      const texts = parts.filter((part) => part.type === "text" && !part.synthetic)
      const { reply } = await ask(sessionID, "UserPromptSubmit", { prompt: texts.map((part) => part.text).join("\n") })
      const text = reply.additionalContext
      if (text && texts.length) parts.push({ ...texts[0], id: `${parts.at(-1).id}a`, text, synthetic: true })
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      closingMessages.set(sessionID, text)
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.AXIOM_TUI_SESSION_ID = topOf(sessionID)
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID)
      }
      if (type === "session.idle" && !parents.has(properties.sessionID)) {
        const stopping = stop(properties.sessionID).finally(() => stops.delete(stopping))
        stops.add(stopping)
      }
    },
    dispose: async () => {
      while (stops.size) await Promise.allSettled(stops)
      await Promise.all([...sessions.keys()].map((session) => ask(session, "SessionEnd")))
    },
  }
}
