// What errand's plugins have in common. A plugin tells `errand hook` what its CLI is doing, and
// carries reports from `errand inbox --ack` into the conversation. errand decides everything else.
import { spawn } from "node:child_process";

const PROGRAM = "@PROGRAM@";
const PROTOCOL = "1";
const ANSWER_WITHIN = 10_000;
const REST_AFTER_TIMEOUT = 60_000;

/** What a plugin provides for each conversation. */
export interface Host {
	cli: string;
	/** The CLI will exit when this turn ends. */
	headless: boolean;
	/** The conversation is one of the CLI's own subagents. */
	subagent: boolean;
	isReadOnly(): boolean;
	/** Starts a turn with this text. */
	wake(text: string): unknown;
	/** Tells the person, not the model. */
	warn(text: string): unknown;
}

/** The answer of `errand hook`. With no owner, this conversation is to take no results. */
interface Answer {
	owner: string | null;
	wakes: boolean;
	max_bytes: number;
	text: string;
}

interface Report {
	ids: string[];
	text: string;
}

/** A running errand command that prints at most one line of JSON. */
interface Command<Line> {
	line: Promise<Line | undefined>;
	/** Writes the rest of its input, and waits for it to exit. */
	finish(input: string): Promise<void>;
	/** Closes its pipes, and lets the CLI exit without it. */
	abandon(): void;
}

let hasWarned = false;
let restUntil = 0;

function warnOnce(host: Pick<Host, "cli" | "warn">, cause: unknown): void {
	if (hasWarned) return;
	hasWarned = true;
	const text = `errand's plugin failed, so results may not reach this conversation: ${String(cause)}. Run \`errand setup ${host.cli}\` again.`;
	Promise.resolve(text)
		.then((warning) => host.warn(warning))
		.catch(() => process.stderr.write(`${text}\n`));
}

/** Runs `work`. A failure in it is reported once, and never reaches the CLI. */
export async function guarded<T>(
	host: Pick<Host, "cli" | "warn">,
	work: () => T | Promise<T>,
): Promise<T | undefined> {
	try {
		return await work();
	} catch (cause) {
		warnOnce(host, cause);
		return undefined;
	}
}

/** Waits for errand, but not for long: the CLI is waiting for the plugin. */
async function promptly<T>(
	host: Host,
	command: Command<unknown>,
	answer: Promise<T>,
): Promise<T | undefined> {
	let timer: ReturnType<typeof setTimeout> | undefined;
	const late = new Promise<undefined>((resolve) => {
		timer = setTimeout(() => {
			restUntil = Date.now() + REST_AFTER_TIMEOUT;
			warnOnce(host, `${PROGRAM} does not answer`);
			command.abandon();
			resolve(undefined);
		}, ANSWER_WITHIN);
	});
	return Promise.race([answer, late]).finally(() => clearTimeout(timer));
}

function start<Line>(host: Host, args: string[], owner?: string): Command<Line> {
	const env = owner ? { ...process.env, ERRAND_OWNER: owner } : process.env;
	// In a session of its own, it survives a terminal that is closed while it works.
	const child = spawn(PROGRAM, args, { env, detached: true });
	let output = "";
	let complaint = "";
	child.stdin.on("error", () => {});
	child.stderr.setEncoding("utf8").on("data", (chunk: string) => (complaint += chunk));

	const exited = new Promise<void>((resolve) => {
		child.on("error", (cause) => resolve(warnOnce(host, cause.message)));
		child.on("close", (status) => resolve(status ? warnOnce(host, complaint.trim()) : undefined));
	});
	const printed = new Promise<void>((resolve) => {
		child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
			output += chunk;
			if (output.includes("\n")) resolve();
		});
	});
	return {
		line: Promise.race([printed, exited]).then(() =>
			guarded(host, () => (output ? (JSON.parse(output.split("\n")[0] ?? "") as Line) : undefined)),
		),
		finish: (input) => {
			if (!child.stdin.writableEnded) child.stdin.end(input);
			return exited;
		},
		abandon: () => {
			for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
			child.unref();
		},
	};
}

export class Conversation {
	/** Conversations have one owner between them if the person has set ERRAND_OWNER. */
	static #lastActive = new Map<string, Conversation>();

	readonly id: string;
	readonly host: Host;
	#answer: Answer | undefined;
	#wasReadOnly = false;
	#inbox: Command<Report> | undefined;
	/** The report that the CLI has been given and has not yet stored. */
	#offered: Report | undefined;
	#queue: Promise<unknown> = Promise.resolve();

	constructor(id: string, host: Host) {
		this.id = id;
		this.host = host;
	}

	/** What `errand` and its tools accept as this conversation's name. */
	get name(): string {
		return `${this.host.cli}:${this.id}`;
	}

	/** Reports an event that needs no reply. */
	async report(event: "Start" | "Compact"): Promise<void> {
		await this.#inOrder(() => this.#hook(event));
	}

	/** Call before a tool runs: a conversation that can only read starts jobs that can only read. */
	async checkMode(): Promise<void> {
		await this.#inOrder(async () => {
			// errand forgets the limit when a turn ends, and a woken turn may begin without a step.
			if (this.host.isReadOnly() || this.#wasReadOnly) await this.#hook("Mode");
		});
	}

	/** The model is about to be called. Returns what to tell it, if anything. */
	step(): Promise<string | undefined> {
		return this.#inOrder(async () => {
			const history = await this.#hook("Step");
			return [history, await this.#collect()].filter(Boolean).join("\n") || undefined;
		});
	}

	/** The turn is about to end. Returns a reason to go on, if there is one. */
	stop(): Promise<string | undefined> {
		return this.#inOrder(async () => (await this.#collect()) ?? (await this.#hook("Stop")));
	}

	/** The turn has ended. Wakes the conversation when a result comes. */
	async idle(): Promise<void> {
		await this.#inOrder(async () => {
			// A report that did not get in waits for the next prompt. Another try could fail for ever.
			const failed = this.#offered !== undefined;
			await this.#closeInbox([]);
			await this.#hook("Idle");
			if (!failed && this.#answer?.wakes) this.#follow();
		});
	}

	/** Delivers the offered report, if `isStored` finds its text. Returns whether it did. */
	confirm(isStored: (text: string) => boolean): Promise<boolean | undefined> {
		return this.#inOrder(async () => {
			if (!this.#offered || !isStored(this.#offered.text)) return false;
			await this.#closeInbox(this.#offered.ids);
			return true;
		});
	}

	/** Stops listening. `event` says what becomes of the jobs; without one they go on. */
	async end(event?: "End" | "Exit"): Promise<void> {
		await this.#inOrder(async () => {
			await this.#closeInbox([]);
			if (event) await this.#hook(event);
		});
	}

	#inOrder<T>(work: () => Promise<T>): Promise<T | undefined> {
		const done = this.#queue.then(() =>
			Date.now() < restUntil ? undefined : guarded(this.host, work),
		);
		this.#queue = done;
		return done;
	}

	async #hook(event: string): Promise<string | undefined> {
		const { cli, headless, subagent } = this.host;
		const hook = start<Answer>(this.host, ["hook", cli, "--plugin", PROTOCOL]);
		const read_only = this.host.isReadOnly();
		this.#wasReadOnly = read_only;
		void hook.finish(
			JSON.stringify({
				hook_event_name: event,
				session_id: this.id,
				headless,
				subagent,
				read_only,
			}),
		);
		this.#answer = await promptly(this.host, hook, hook.line);

		const owner = this.#answer?.owner;
		if (owner && event === "Step") {
			const other = Conversation.#lastActive.get(owner);
			Conversation.#lastActive.set(owner, this);
			if (other && other !== this && !other.#offered) await other.#closeInbox([]);
		}
		return this.#answer?.text || undefined;
	}

	#openInbox(...flags: string[]): Command<Report> | undefined {
		if (!this.#answer?.owner) return undefined;
		const { owner, max_bytes } = this.#answer;
		const args = ["inbox", "--ack", "--format=markdown", `--max-bytes=${max_bytes}`, ...flags];
		this.#inbox = start<Report>(this.host, args, owner);
		return this.#inbox;
	}

	/** The notices that are not named stay pending. */
	async #closeInbox(delivered: string[]): Promise<void> {
		const inbox = this.#inbox;
		this.#inbox = this.#offered = undefined;
		if (inbox)
			await promptly(this.host, inbox, inbox.finish(delivered.map((id) => `${id}\n`).join("")));
	}

	async #collect(): Promise<string | undefined> {
		if (this.#offered) return undefined;
		await this.#closeInbox([]);
		const inbox = this.#openInbox();
		this.#offered = inbox && (await promptly(this.host, inbox, inbox.line));
		return this.#offered?.text;
	}

	#follow(): void {
		const inbox = this.#openInbox("--follow", "--until-done");
		void inbox?.line.then(async (report) => {
			const isCurrent = await this.#inOrder(async () => {
				if (this.#inbox === inbox) this.#offered = report;
				return this.#inbox === inbox;
			});
			if (report && isCurrent) await guarded(this.host, () => this.host.wake(report.text));
			return undefined;
		});
	}
}

/** A subagent's result that came after the subagent had finished, worded for its parent. */
export function forwarded(from: Conversation, text: string): string {
	return `${text}\nA subagent of yours started these jobs. To reach them, run errand in a shell with \`--owner ${from.name}\`.\n`;
}
