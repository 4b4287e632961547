import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, type TestContext } from 'vitest';

export const onPath = (...names: string[]) =>
  names.flatMap((name) => process.env.PATH!.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

const executablePath = process.env.IE_PROMPT_BROWSER ?? onPath('chromium', 'chromium-browser', 'google-chrome');

/** Opens a page in Chromium. The test fails if the page logs an error, shows a dialog or asks another origin for anything. */
export async function visit({ skip }: TestContext, url: string) {
  if (!executablePath) skip('It needs Chromium on PATH, or in IE_PROMPT_BROWSER.');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const page = await browser.newPage({ offline: url.startsWith('file:'), viewport: { width: 1060, height: 800 } });
  const faults: string[] = [];
  page.on('console', (message) => void (['error', 'warning'].includes(message.type()) && faults.push(message.text())));
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('dialog', (dialog) => void faults.push(dialog.message()));
  page.on('request', (request) => void (request.url().startsWith(url) || faults.push(request.url())));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return { page, faults };
}
