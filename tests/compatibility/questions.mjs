// A question is a resource's URI, a route, a stream of events, a tool with its arguments, or a subcommand with its own.
import { outputOf } from '../support/command-line.mjs';
import { readEvents } from '../support/event-stream.mjs';

export async function answer(server, { uri, route, stream, tool, command, args }) {
  if (uri) return server.read(uri);
  if (route) return (await server.fetch(route)).text();
  if (stream) return readEvents(server, stream);
  if (tool) return server.call(tool, args);
  return JSON.parse(outputOf(server.installation, [command, '--json', ...args]));
}
