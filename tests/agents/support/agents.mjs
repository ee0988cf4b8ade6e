// The pinned CLIs, and what points each of them at the mock.

import { fileURLToPath } from "node:url";

export const installed = (program) =>
  fileURLToPath(new URL(`../node_modules/.bin/${program}`, import.meta.url));

const claude = (url) => ({
  program: "claude",
  settings: { kind: "claude", model: "claude-sonnet-4-6" },
  env: {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  },
});

const codex = (url) => ({
  program: "codex",
  settings: { kind: "codex", model: "gpt-5.4" },
  env: { MOCK_KEY: "dummy" },
  files: {
    ".codex/config.toml": `
      model_provider = "mock"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false

      [model_providers.mock]
      name = "mock"
      base_url = "${url}/v1"
      env_key = "MOCK_KEY"
      wire_api = "responses"
    `,
  },
});

const opencode = (url) => ({
  program: "opencode",
  settings: { kind: "opencode", model: "anthropic/claude-sonnet-4-6" },
  env: {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      share: "disabled",
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: "dummy" } } },
    }),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  },
});

const gemini = (url) => ({
  program: "gemini",
  settings: { kind: "gemini", model: "gemini-2.5-pro" },
  env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy" },
  files: {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
  },
});

const copilot = (url) => ({
  program: "copilot",
  settings: { kind: "copilot", model: "claude-sonnet-4.6" },
  env: {
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_OFFLINE: "true",
  },
});

const overAcp = (agent, ...args) => (url) => {
  const { settings, ...rest } = agent(url);
  return { ...rest, settings: { ...settings, kind: "acp", command: [rest.program, ...args] } };
};

/** Each takes the mock's URL. */
export const AGENTS = {
  claude,
  codex,
  opencode,
  gemini,
  copilot,
  "opencode over ACP": overAcp(opencode, "acp"),
  "gemini over ACP": overAcp(gemini, "--acp", "--skip-trust"),
};
