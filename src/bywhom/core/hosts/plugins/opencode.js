// OpenCode tells of no conversation's end, so a pause this long stands for one.
const PAUSE = 60000;

// What has been given is added to each request's system text, since OpenCode does not keep that.
function memory(cwd) {
  const given = new Map();
  const timers = new Map();
  const send = (event, id, more) => call("opencode", event, { cwd, session_id: id, ...more });
  const keep = (id, text) => given.set(id, [...(given.get(id) ?? []), ...(text ? [text] : [])]);
  return {
    given: (id) => given.get(id) ?? [],
    async prompt(id, prompt) {
      clearTimeout(timers.get(id));
      if (!given.has(id)) keep(id, await send("start", id, { source: "clear" }));
      keep(id, await send("prompt", id, { prompt }));
    },
    async tool(id, tool_name, tool_input) {
      if (given.has(id) && /edit|write|patch/i.test(tool_name)) keep(id, await send("edit", id, { tool_name, tool_input }));
    },
    compact: (id) => send("compact", id),
    idle(id) {
      clearTimeout(timers.get(id));
      timers.set(id, setTimeout(() => send("end", id), PAUSE).unref());
      return send("stop", id);
    },
  };
}

// One export serves both versions: 1.x calls `server`, and 2.x calls `setup`.
export default {
  id: "bywhom",
  async server({ client, directory }) {
    const own = memory(directory);
    const typed = (parts) => parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
    return {
      "chat.message": (input, output) => own.prompt(input.sessionID, typed(output.parts).join("\n")),
      "tool.execute.after": (input) => own.tool(input.sessionID, input.tool, input.args),
      "experimental.chat.system.transform": async (input, output) => void output.system.push(...own.given(input.sessionID)),
      "experimental.session.compacting": async (input) => void (await own.compact(input.sessionID)),
      async event({ event }) {
        const id = event.type === "session.idle" && event.properties.sessionID;
        const text = id && (await own.idle(id));
        if (text) client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } }).catch(() => {});
      },
    };
  },
  async setup(context) {
    const own = memory(context.location.directory);
    await context.session.hook("prompt", (event) => own.prompt(event.sessionID, event.prompt.text));
    await context.tool.hook("execute.after", (event) => own.tool(event.sessionID, event.tool, event.input));
    await context.session.hook("context", (event) => {
      event.system.push(...own.given(event.sessionID).map((text) => ({ type: "text", text })));
    });
    await context.session.hook("compaction", async (event) => void (await own.compact(event.sessionID)));
    await context.session.hook("experimental.idle", async ({ sessionID }) => {
      const text = await own.idle(sessionID);
      if (text) await context.session.synthetic({ sessionID, text }).catch(() => {});
    });
  },
};
