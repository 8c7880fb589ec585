// Written by `axiom-tui init`, which replaces this file. It passes opencode's events to
// `axiom-tui hook`, so that each edit waits for its review.
import { spawn } from "node:child_process"

const COMMAND = []
// The user's own plugin loads in every project, so a hook that cannot start stops nothing there.
const REQUIRED = !COMMAND.includes("user")

export const AxiomReview = async ({ directory }) => {
  const sessions = new Map()

  const ask = (session, event, fields = {}) =>
    new Promise((resolve) => {
      const hook = spawn(COMMAND[0], COMMAND.slice(1), { cwd: directory })
      const waiting = sessions.get(session) ?? new Set()
      if (event === "PreToolUse") sessions.set(session, waiting.add(hook))
      let output = ""
      const finish = (failure) => {
        waiting.delete(hook)
        resolve({ failure, reply: failure || !output ? {} : JSON.parse(output).hookSpecificOutput })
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

  return {
    "tool.execute.before": async (input, output) => {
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
    "chat.message": async ({ sessionID }) => {
      if (!sessions.has(sessionID)) sessions.set(sessionID, new Set())
      await ask(sessionID, "SessionStart")
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.AXIOM_TUI_SESSION_ID = sessionID
    },
    event: async ({ event }) => {
      if (event.type !== "session.idle") return
      const session = event.properties.sessionID
      // A hook that still waits belongs to a call that the user interrupted.
      for (const hook of sessions.get(session) ?? []) hook.kill("SIGTERM")
      await ask(session, "Stop")
    },
    dispose: async () => {
      await Promise.all([...sessions.keys()].map((session) => ask(session, "SessionEnd")))
    },
  }
}
