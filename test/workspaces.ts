import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('..', import.meta.url));
export const read = (...path: string[]) => readFileSync(join(repository, ...path), 'utf8');
export const manifestOf = (folder: string) => ({ folder, ...JSON.parse(read(folder, 'package.json')) });

export const workspaces = ['packages', 'examples']
  .flatMap((parent) => readdirSync(join(repository, parent)).map((name) => `${parent}/${name}`))
  .filter((folder) => existsSync(join(repository, folder, 'package.json')))
  .map(manifestOf);

export const published = workspaces.filter((workspace) => !workspace.private);
