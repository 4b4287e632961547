// Puts a tarball of each published package in dist/.
import { execSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';

const npm = (line) => execSync(`npm ${line}`, { encoding: 'utf8' });
const published = JSON.parse(npm('query .workspace')).filter((workspace) => !workspace.private);

// Tarballs of an earlier version would clash in `npm install dist/*.tgz`.
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
const workspaces = published.map(({ name }) => `--workspace ${name}`).join(' ');
process.stdout.write(npm(`pack --loglevel warn --pack-destination dist ${workspaces}`));
