/** The page beside a story's diff: what was asked for, what was checked, and each attempt. */

import {
  attemptExpense,
  attemptOutcome,
  idRepeatsTitle,
  type StoryAction,
  storyActions,
} from "./appearance";
import { type Fragment, type Html, html } from "./html";
import type { Attempt, Check, Evidence, Finding, Remark, StoryDetails, Target } from "./protocol";
import { capitalised, dollars, dotted, duration } from "./text";

const BUTTONS: [StoryAction, string][] = [
  ["accept", "Accept"],
  ["land", "Land"],
  ["reject", "Reject…"],
  ["steer", "Give a Hint…"],
  ["reopen", "Reopen"],
  ["showProposal", "Show Proposed Plan Edits"],
];

/** The only commands that the page may link to. */
export const PAGE_COMMANDS = ["show", ...BUTTONS.map(([name]) => name)].map(
  (name) => `ralphLoop.${name}`,
);

const EVIDENCE: Record<Evidence, string> = {
  marked: "only the plan says so",
  unchecked: "unchecked: the project has no checks",
  checked: "checked",
  proven: "proven: its tests fail without its change",
};

/** What is on screen. Unless its diff is of the latest work, there is nothing to decide on. */
export interface Shown {
  plan: string;
  attempt?: number;
  isLatest: boolean;
}

export function storyPage(story: StoryDetails, { plan, isLatest, ...shown }: Shown): Html {
  const target = { plan, story: story.id };
  const number = shown.attempt ?? story.diff?.attempt;
  const attempt = story.history.find((it) => it.number === number) ?? story.history.at(-1);
  const remarks = attempt ? [...attempt.suspicions, ...attempt.remarks] : [];
  const commit = attempt?.checked_commit?.slice(0, 7);
  const facts = dotted(
    capitalised(story.state),
    story.evidence && EVIDENCE[story.evidence],
    story.reviewed && "accepted",
    story.isPruned && "pruned from the plan",
    story.commit?.slice(0, 7),
    dollars(story),
  );
  const criteria = story.criteria.map(
    (it) => html`<li>${prose(it.text)}${finding(it.finding)}</li>`,
  );
  const overall = story.findings?.filter((it) => it.criterion === null) ?? [];
  return html`
    <h1>
      ${!idRepeatsTitle(story) && html`<span class="quiet">${story.id}</span>`} ${story.title}
    </h1>
    <p class="quiet">${facts}</p>
    ${callout(story)}
    <nav>${isLatest ? buttons(story, target) : link("show", target, "Show the Latest Work")}</nav>
    ${story.description && html`<p class="words">${prose(story.description)}</p>`}
    ${section("Look at this first", remarks.map(remark))}
    ${
      criteria.length > 0 &&
      html`<h2>Criteria</h2>
        <ol>
          ${criteria}
        </ol>`
    }
    ${overall.map(finding)}
    ${section(commit ? html`Checks on <code>${commit}</code>` : "Checks", attempt?.checks.map(check) ?? [])}
    ${section("Proposed plan edits", story.proposal ?? [])}
    ${section("Done stories that depend on it", story.dependents)}
    ${section(
      "Attempts",
      story.history.map((it) => attemptEntry(target, it, it === attempt)),
    )}
  `;
}

function link(name: string, target: Target, label: string): Html {
  const argument = encodeURIComponent(JSON.stringify([target]));
  return html`<a href="command:ralphLoop.${name}?${argument}" title="${label}">${label}</a>`;
}

function buttons(story: StoryDetails, target: Target): Html[] {
  const actions = storyActions(story);
  return BUTTONS.filter(([name]) => actions.includes(name)).map(([name, label]) =>
    link(name, target, name === "steer" && story.state === "blocked" ? "Answer…" : label),
  );
}

function section(title: Fragment, items: Fragment[]): Fragment {
  const list = items.map((item) => html`<li>${item}</li>`);
  return (
    items.length > 0 &&
    html`<h2>${title}</h2>
      <ul class="plain">
        ${list}
      </ul>`
  );
}

/** A check that failed after the story was done belongs to no attempt, so its output goes here. */
function callout({ contradiction, reason, failure }: StoryDetails): Fragment {
  const text = contradiction ?? reason;
  return [
    text && html`<p class="callout words">${prose(text)}</p>`,
    contradiction && failure?.output && html`<pre>${failure.output}</pre>`,
  ];
}

/** Text in which backticks, and nothing else, are markup. */
function prose(text: string): Fragment {
  const parts = text.split(/`([^`\n]+)`/);
  return parts.map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

function verdict(isGood: boolean): Html {
  return isGood
    ? html`<span class="good" role="img" aria-label="passed">✓</span>`
    : html`<span class="bad" role="img" aria-label="failed">✗</span>`;
}

function finding(it: Finding | null): Fragment {
  return it && html`<div class="quiet">${verdict(it.met)} Reviewer: ${it.note}</div>`;
}

function remark({ path, line, what, excerpt }: Remark): Html {
  const place = path && html`<code>${path}${line !== null && `:${line}`}</code>`;
  return html`${place} ${prose(what)}${excerpt && html`<pre>${excerpt}</pre>`}`;
}

function check({ command, passed, millis, output }: Check): Html {
  return html`${verdict(passed)} <code>${command}</code>
    <span class="quiet">${duration(millis)}</span>${output && html`<pre>${output}</pre>`}`;
}

function attemptEntry(story: Target, attempt: Attempt, isShown: boolean): Html {
  const label = `Attempt ${attempt.number}`;
  const target = { ...story, attempt: attempt.number };
  return html`${isShown ? html`<b>${label}</b>` : link("show", target, label)}
    ${attemptOutcome(attempt)}
    <span class="quiet">· ${dotted(attempt.model ?? attempt.agent, attemptExpense(attempt))}</span>
    <div class="quiet words">${prose(attempt.summary)}</div>`;
}
