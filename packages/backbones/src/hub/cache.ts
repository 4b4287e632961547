// The layout that Python's clients use: blobs/CHECKSUM holds a file, snapshots/COMMIT/FILE links to it, and
// refs/BRANCH holds a commit.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readdir, readFile, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';

/** A download that has written nothing for this many milliseconds belongs to a process that was killed. */
const abandonedAfter = 24 * 3600 * 1000;

/** Python names its drafts for their checksum, and resumes them however old they are. */
const OWN_DRAFT = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.incomplete$/;

export const isCommit = (revision: string) => /^[0-9a-f]{40}$/.test(revision);

export const modelFolder = (cache: string, name: string) => join(cache, `models--${name.replace('/', '--')}`);
export const snapshotFolder = (model: string, commit: string) => join(model, 'snapshots', commit);
export const blobPath = (model: string, checksum: string) => join(model, 'blobs', checksum);

/** The commit that `revision` stood for when it was last downloaded. */
export async function readRef(model: string, revision: string): Promise<string | undefined> {
  if (isCommit(revision)) return revision;
  const path = join(model, 'refs', revision);
  const commit = existsSync(path) ? (await readFile(path, 'utf8')).trim() : '';
  return isCommit(commit) ? commit : undefined;
}

export async function writeRef(model: string, revision: string, commit: string): Promise<void> {
  if (!isCommit(revision)) await publish(model, join(model, 'refs', revision), (draft) => writeFile(draft, commit));
}

export function linkBlob(model: string, blob: string, path: string): Promise<void> {
  // Windows keeps symbolic links for administrators.
  return publish(model, path, (draft) =>
    process.platform === 'win32' ? link(blob, draft) : symlink(relative(dirname(path), blob), draft),
  );
}

/** Lets `create` make a file under a name of its own, so that `path` is absent or whole, however many write it. */
export async function publish(model: string, path: string, create: (draft: string) => Promise<void>): Promise<void> {
  const draft = blobPath(model, `${randomUUID()}.incomplete`);
  await mkdir(dirname(draft), { recursive: true });
  try {
    await create(draft);
    await mkdir(dirname(path), { recursive: true });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function removeAbandoned(model: string): Promise<void> {
  const blobs = join(model, 'blobs');
  for (const name of existsSync(blobs) ? await readdir(blobs) : []) {
    if (!OWN_DRAFT.test(name)) continue;
    // Another process may finish the file at any moment.
    const stats = await stat(join(blobs, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > abandonedAfter) await rm(join(blobs, name), { force: true });
  }
}
