// omp holds one main conversation at a time. Each of its subagents runs this extension too.
import type { ExtensionAPI, ExtensionContext } from "@oh-my-pi/pi-coding-agent";
import { Conversation, forwarded, guarded } from "./conversation.ts";

const WRITING_TOOLS = new Set(["edit", "write", "bash", "eval"]);

/** Sends a message to the main conversation, and has it confirmed once it is stored there. */
let tellMain: ((from: Conversation, text: string) => void) | undefined;

function message(content: string) {
	return { customType: "errand", content, display: true, attribution: "agent" as const };
}

function isStored(context: ExtensionContext, text: string): boolean {
	return context.sessionManager
		.getBranch()
		.some(
			(entry) =>
				entry.type === "custom_message" &&
				typeof entry.content === "string" &&
				entry.content.includes(text),
		);
}

function isPlanning(context: ExtensionContext): boolean {
	return (
		context.sessionManager.getBranch().findLast((entry) => entry.type === "mode_change")?.mode ===
		"plan"
	);
}

export default function (omp: ExtensionAPI): void {
	let conversation: Conversation | undefined;
	/** Subagents with a report on its way into this conversation. It may wait for a turn to end. */
	const senders = new Set<Conversation>();

	async function confirm(_event: unknown, context: ExtensionContext): Promise<void> {
		const waiting = conversation ? [conversation, ...senders] : [];
		await Promise.all(
			waiting.map(async (each) => {
				const delivered = await each.confirm((text) => isStored(context, text));
				if (delivered && senders.delete(each)) await each.idle();
			}),
		);
	}

	function wake(text: string): void {
		omp.sendMessage(message(text), { triggerTurn: true, deliverAs: "followUp" });
	}

	function receive(from: Conversation, text: string): void {
		senders.add(from);
		wake(forwarded(from, text));
	}

	async function begin(_event: unknown, context: ExtensionContext): Promise<void> {
		const person = {
			cli: "omp",
			warn: (text: string) =>
				context.hasUI ? context.ui.notify(text, "warning") : process.stderr.write(`${text}\n`),
		};
		await guarded(person, async () => {
			const id = context.sessionManager.getSessionId();
			const subagent = context.sessionManager
				.getEntries()
				.some((entry) => entry.type === "session_init");
			if (id === conversation?.id) return;
			await conversation?.end("End");

			const begun: Conversation = new Conversation(id, {
				...person,
				headless: !subagent && (context.mode === "print" || context.mode === "json"),
				subagent,
				isReadOnly: () =>
					isPlanning(context) || !omp.getActiveTools().some((tool) => WRITING_TOOLS.has(tool)),
				wake: (text) => (subagent ? tellMain?.(begun, text) : wake(text)),
			});
			conversation = begun;
			if (!subagent) tellMain = receive;
			// Not awaited: until this returns, omp takes a prompt but shows nothing of its turn.
			// Whatever follows in this conversation still waits for these two.
			void begun.report("Start");
			if (!subagent) void begun.idle();
		});
	}

	omp.on("session_start", begin);
	omp.on("session_switch", begin);
	omp.on("session_branch", begin);
	omp.on("before_agent_start", async () => {
		const text = await conversation?.step();
		return text ? { message: message(text) } : undefined;
	});
	omp.on("context", confirm);
	omp.on("message_start", confirm);
	// To errand, whatever comes from this process is the main conversation's unless it says otherwise.
	omp.on("tool_call", async ({ toolName, input }) => {
		await conversation?.checkMode();
		if (!conversation?.host.subagent) return undefined;
		if (toolName.startsWith("mcp__errand_"))
			return { input: { ...input, _conversation: conversation.name } };
		if (toolName !== "bash") return undefined;
		const { env } = input as { env?: Record<string, string> };
		return { input: { ...input, env: { ...env, ERRAND_CONVERSATION: conversation.name } } };
	});
	omp.on("tool_result", async () => {
		const text = await conversation?.step();
		if (text) omp.sendMessage(message(text), { deliverAs: "aside" });
	});
	omp.on("session_stop", async (event, context) => {
		await confirm(event, context);
		const text = await conversation?.stop();
		return text ? { continue: true, additionalContext: text } : undefined;
	});
	omp.on("agent_end", async (event, context) => {
		if (event.willContinue) return;
		await confirm(event, context);
		await conversation?.idle();
	});
	omp.on("session_compact", () => conversation?.report("Compact"));
	omp.on("session_shutdown", async (event, context) => {
		await confirm(event, context);
		await (conversation?.host.subagent ? conversation.idle() : conversation?.end("End"));
	});
}
