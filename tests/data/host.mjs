// Stands in for a coding host: loads a plugin, plays one turn that edits a file, and prints what the model is given.
import { pathToFileURL } from "node:url";

const [host, file] = process.argv.slice(2);
const plugin = (await import(pathToFileURL(file))).default;
const [directory, sessionID, prompt, path] = [process.cwd(), "one", "fix invoice exports", "billing/a.py"];
const [hooks, told] = [{}, []];
const hook = (name, handler) => void (hooks[name] = handler);

if (host === "opencode-1") {
  const client = { session: { prompt: async ({ body }) => told.push(body.parts[0].text) } };
  Object.assign(hooks, await plugin.server({ client, directory }));
  await hooks["chat.message"]({ sessionID }, { parts: [{ type: "text", text: prompt }] });
  await hooks["tool.execute.after"]({ sessionID, tool: "edit", args: { filePath: path } }, {});
  await hooks["experimental.chat.system.transform"]({ sessionID }, { system: told });
  for (const _ of [1, 2]) await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
} else if (host === "opencode-2") {
  const synthetic = async ({ text }) => told.push(text);
  await plugin.setup({ location: { directory }, session: { hook, synthetic }, tool: { hook } });
  await hooks.prompt({ sessionID, prompt: { text: prompt } });
  await hooks["execute.after"]({ sessionID, tool: "edit", input: { path }, status: "completed" });
  await hooks.context({ sessionID, system: told });
  for (const _ of [1, 2]) await hooks["experimental.idle"]({ sessionID });
} else {
  const context = { cwd: directory, sessionManager: { getSessionId: () => sessionID, getSessionFile() {} } };
  plugin({ on: hook, sendMessage: (message) => told.push(message) });
  await hooks.session_start({ reason: "startup" }, context);
  told.push(await hooks.before_agent_start({ prompt }, context));
  told.push(await hooks.tool_result({ toolName: "edit", input: { path }, content: [], isError: false }, context));
  for (const _ of [1, 2]) await hooks.agent_end({ messages: [] }, context);
}
console.log(JSON.stringify(told));
