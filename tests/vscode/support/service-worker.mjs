// VS Code installs a service worker for its first webview. A webview that is still loading when that
// becomes active is never served by it, and stays blank.

import { until } from "./project.mjs";

/** Installs it ahead of any webview, under the address that this release of VS Code asks for. */
export async function installServiceWorker(page) {
  const workbench = await page
    .locator("script[src$='/workbench.js']")
    .evaluate((script) => script.src);
  const url = new URL(
    "../../../workbench/contrib/webview/browser/pre/service-worker.js",
    workbench,
  );
  url.search = `v=4&vscode-resource-base-authority=vscode-resource.vscode-cdn.net&remoteAuthority=${url.host}`;
  const isActive = async (url) =>
    (await navigator.serviceWorker.register(url)).active?.state === "activated";
  await until("the webviews' service worker is active", () => page.evaluate(isActive, url.href));
}
