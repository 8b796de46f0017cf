// Written by `recorder install opencode`. OpenCode refuses a call on any exception, so only a refusal may throw.
import { spawnSync } from "node:child_process";

const [usual, ...words] = ["recorder"];
const withoutRecorder = "WITHOUT_RECORDER";

export const Recorder = async ({ directory }) => {
  const openings = new Map();
  // A clone may name a recorder that is not on PATH.
  const program = String(spawnSync("git", ["config", "recorder.program"], { cwd: directory }).stdout ?? "").trim() || usual;

  function hook(event, session, more) {
    try {
      const input = JSON.stringify({ agent: "opencode", cwd: directory, session_id: session, ...more });
      return JSON.parse(spawnSync(program, [...words, "hook", event], { input, cwd: directory, timeout: 60000 }).stdout) ?? {};
    } catch {
      return {};
    }
  }

  function opening(session) {
    if (!openings.has(session)) openings.set(session, hook("session-start", session).additionalContext ?? withoutRecorder);
    return openings.get(session);
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (opening(sessionID)) output.system.push(opening(sessionID));
    },
    "chat.message": async ({ sessionID }, output) => {
      opening(sessionID);
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = hook("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") }).additionalContext;
      if (text && typed.length) {
        output.parts.push({ id: `${typed.at(-1).id}r`, sessionID, messageID: output.message.id, type: "text", text, synthetic: true });
      }
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reason = hook("tool", sessionID, { tool_name: tool, tool_input: args }).permissionDecisionReason;
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const text = hook("file", sessionID, { tool_name: tool, tool_input: args }).additionalContext;
      if (text && output) output.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") openings.delete(event.properties.sessionID);
    },
  };
};
