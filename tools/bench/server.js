/** A server in a process of its own, and a client for it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { here } from './setup.js';

export async function startServer(name, bundle, flags = []) {
  const words = [here(`../../examples/${name}/bin/${name}.js`), 'serve', bundle, '--port', '0', ...flags];
  const server = spawn(process.execPath, words, { stdio: ['ignore', 'pipe', 'inherit'] });
  const [url] = /http:\S+/.exec(await once(server.stdout, 'data'));
  const agent = new Agent({ keepAlive: true });
  return {
    pid: server.pid,
    /** Gives the answer's text, and throws unless its status is 200. */
    async ask(route, body, signal) {
      const options = { agent, signal, method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json' } };
      const [response] = await once(request(url + route, options).end(JSON.stringify(body)), 'response');
      const answer = await text(response);
      if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}: ${answer}`);
      return answer;
    },
    async stop() {
      server.kill();
      await once(server, 'close');
    },
  };
}
