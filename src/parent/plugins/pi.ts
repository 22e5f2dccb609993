// pi holds one conversation at a time, and loads its extensions afresh for each.
import type {
	BoundaryResult,
	BoundaryState,
	ExtensionAPI,
	ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { Conversation, guarded } from "./conversation.ts";

const WRITING_TOOLS = new Set(["edit", "write", "bash", "powershell"]);

function message(content: string) {
	return { customType: "errand", content, display: true };
}

/** Appends errand's message at the end of a step, and has the model called again. */
function goOn(boundary: BoundaryState, text: string | undefined): BoundaryResult | undefined {
	if (!text) return undefined;
	return {
		entries: [...boundary.entries, { type: "custom_message", ...message(text) }],
		continue: true,
	};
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

export default function (pi: ExtensionAPI): void {
	let conversation: Conversation | undefined;

	async function confirm(_event: unknown, context: ExtensionContext): Promise<void> {
		await conversation?.confirm((text) => isStored(context, text));
	}

	pi.on("session_start", async (_event, context) => {
		const person = {
			cli: "pi",
			warn: (text: string) =>
				context.hasUI ? context.ui.notify(text, "warning") : process.stderr.write(`${text}\n`),
		};
		await guarded(person, async () => {
			conversation = new Conversation(context.sessionManager.getSessionId(), {
				...person,
				headless: context.mode === "print" || context.mode === "json",
				subagent: false,
				isReadOnly: () => !pi.getActiveTools().some((tool) => WRITING_TOOLS.has(tool)),
				wake: (text) => pi.sendMessage(message(text), { triggerTurn: true }),
			});
			await conversation.report("Start");
			await conversation.idle();
		});
	});
	pi.on("before_agent_start", async () => {
		const text = await conversation?.step();
		return text ? { message: message(text) } : undefined;
	});
	pi.on("context", confirm);
	pi.on("tool_call", () => conversation?.checkMode());
	// A step whose tool was stopped by Esc also counts as completed, but the model is not called again.
	pi.on("turn_end", async (event, context) => {
		const goesOn =
			event.outcome === "completed" && event.toolResults.length > 0 && !context.signal?.aborted;
		return goesOn ? goOn(event, await conversation?.step()) : undefined;
	});
	pi.on("agent_before_settle", async (event) =>
		event.outcome === "completed" ? goOn(event, await conversation?.stop()) : undefined,
	);
	pi.on("agent_settled", async (event, context) => {
		await confirm(event, context);
		await conversation?.idle();
	});
	pi.on("session_compact", () => conversation?.report("Compact"));
	pi.on("session_shutdown", async (event, context) => {
		await confirm(event, context);
		await conversation?.end(event.reason === "reload" ? undefined : "End");
	});
}
