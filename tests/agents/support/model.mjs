// A model server on loopback that speaks the APIs of Anthropic, OpenAI and Google.

import { once } from "node:events";
import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";

import { anthropic, google, openai } from "./apis.mjs";

/**
 * Starts a server that answers with `script`, which is given the number of tool results so far and
 * the request as text. It returns `{ shell }`, `{ tool, input }`, `{ text }` or `{ error }`.
 */
export async function startModel(script) {
  const model = { script, requests: [] };
  const server = createServer(async (request, response) => {
    const raw = await readBody(request);
    const api = [anthropic, openai, google].find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end();

    const body = JSON.parse(raw);
    model.requests.push(raw);
    // A request without tools is the CLI's own business, such as naming the session.
    const reply = body.tools?.length
      ? model.script({ results: api.countResults(body), request: raw })
      : { text: "A title" };
    if (reply.error) {
      const { status, headers, error } = api.errors[reply.error](reply);
      response.writeHead(status, { "content-type": "application/json", ...headers });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const call = reply.shell ? api.shellCall(body, reply.shell) : reply.tool && reply;
    for (const event of api.events(body, { call, text: reply.text }, model.requests.length)) {
      const name = event.type ? `event: ${event.type}\n` : "";
      response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

export const CLAIM = "Done.\n\n<promise>COMPLETE</promise>";

/** A script that makes each call in turn, and then claims the story. A string is a command. */
export function works(...calls) {
  return ({ results }) => {
    const call = calls[results] ?? { text: CLAIM };
    return typeof call === "string" ? { shell: call } : call;
  };
}
