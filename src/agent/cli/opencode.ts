// The plugin that keeps an opencode job to its access, and reports its progress. The job runs as
// the agent "errand", which has no tool until this plugin makes it a narrowed copy of the person's
// default agent.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Hooks, PluginInput, PluginModule } from "@opencode-ai/plugin";
import type { Config, Event, PermissionActionConfig, Session } from "@opencode-ai/sdk/v2";
import { confined, job, refuseRead, refuseWrite } from "./guard.ts";

const AGENT = "errand";

/** Of opencode's rules, the last that matches decides. */
type Rules = Record<string, PermissionActionConfig | Record<string, PermissionActionConfig>>;

function rulesOf(permission: unknown): Rules {
	return (typeof permission === "string" ? { "*": permission } : (permission ?? {})) as Rules;
}

/**
 * What the job gets where the person has no rule. These go before the person's rules, and their
 * names end in * so that none merges with one of those.
 */
function defaults(): Rules {
	const reachable = ["/tmp", ...(job.paths.writable ?? []), ...(job.paths.readable ?? [])];
	const outside = job.access === "edit" ? reachable.map((path) => `${path}/*`) : ["*"];

	return {
		// The tools of MCP servers are named SERVER_TOOL, and may write.
		...(job.access === "read" || job.narrowed ? { "*_*": "deny" } : {}),
		"doom_loop*": "allow",
		"external_directory*": Object.fromEntries(outside.map((pattern) => [pattern, "allow"])),
	};
}

function configure(config: Config): void {
	const name = config.default_agent ?? "build";
	const base = config.agent?.[name];
	const permission: Rules = {
		...(name === "plan" && { edit: "deny" }),
		...rulesOf(base?.permission),
	};

	for (const tool of [...job.withheld, "question"]) {
		delete permission[tool];
		permission[tool] = "deny";
	}
	config.permission = { ...defaults(), ...rulesOf(config.permission) };
	config.agent = {
		...config.agent,
		[AGENT]: { ...base, name: AGENT, mode: "primary", permission },
	};

	// `opencode run` answers no to each question of permission, and would then stop.
	config.experimental = { ...config.experimental, continue_loop_on_deny: true };
	if (job.shell) config.shell = job.shell;

	// Formatters and language servers would run the job's code outside its confinement.
	if (confined) config.formatter = config.lsp = false;
}

/** Given a file, opencode's grep searches the whole directory that holds it. */
function searchedDirectory(given: unknown): string {
	if (typeof given !== "string") return ".";
	return statSync(resolve(job.directory, given), { throwIfNoEntry: false })?.isDirectory()
		? given
		: dirname(given);
}

function refuse(tool: string, args: Record<string, unknown>): string | undefined {
	const edits = ["edit", "write", "apply_patch"].includes(tool);
	const path = args.filePath ?? args.path;

	if (job.narrowed && tool !== "invalid" && !job.tools.includes(edits ? "edit" : tool))
		return "errand: this job may not use that tool";
	if (!confined) return undefined;
	if (tool === "apply_patch")
		return [...String(args.patchText).matchAll(/\*\*\* (?:\w+ File|Move to):([^\n]*)/g)]
			.map(([, name = ""]) => refuseWrite(name.trim()))
			.find(Boolean);
	if (tool === "grep") return refuseRead(tool, searchedDirectory(args.path));
	if (typeof path !== "string") return undefined;
	if (edits) return refuseWrite(path);
	return ["read", "glob", "list"].includes(tool) ? refuseRead(tool, path) : undefined;
}

/**
 * `opencode -c` continues the session that was updated last. So whenever a job's session has
 * become that one, the person's latest is updated too, with the metadata that it already has.
 */
async function keepPersonsSessionLatest(client: PluginInput["client"]): Promise<void> {
	const listed = ((await client.session.list()).data ?? []) as Session[];
	const sessions = listed.filter((session) => !session.parentID);
	const own = sessions.find((session) => session.agent && session.agent !== AGENT);

	if (own && sessions[0]?.agent === AGENT) {
		const body = { title: own.title, metadata: own.metadata ?? {} };

		await client.session.update({ path: { id: own.id }, body });
	}
}

const PROGRESS_INTERVAL = 250;
let progressAt = Number.NEGATIVE_INFINITY;

/**
 * `opencode run` prints a thought, a text or a tool call only once it is whole, and says nothing
 * while it sleeps before a retry. These lines among its own events fill those gaps.
 */
function report(event: Event): void {
	const print = (line: object) => process.stdout.write(`${JSON.stringify(line)}\n`);
	const inTool = event.type === "message.part.updated" && event.properties.part.type === "tool";

	if (event.type === "session.status" && event.properties.status.type === "retry") {
		const { message, next } = event.properties.status;

		print({ type: "errand_retry", message, delay: next - Date.now() });
	} else if (event.type === "message.part.delta" || inTool) {
		if (performance.now() - progressAt < PROGRESS_INTERVAL) return;
		progressAt = performance.now();
		print({ type: "errand_progress" });
	}
}

async function server({ client }: PluginInput): Promise<Hooks> {
	let touched = Promise.resolve();

	function touch(): Promise<void> {
		touched = touched.then(() => keepPersonsSessionLatest(client)).catch(() => {});
		return touched;
	}

	return {
		config: async (config) => configure(config as Config),
		"tool.execute.before": async ({ tool }, { args }) => {
			const reason = refuse(tool, args);

			if (reason) throw new Error(reason);
		},
		event: async ({ event }) => {
			report(event as Event);
			if (event.type === "session.updated" || event.type === "session.status") await touch();
		},
		dispose: touch,
	};
}

export default { id: "errand-job", server } satisfies PluginModule;
