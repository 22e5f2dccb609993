// opencode holds many conversations in one process, so each call to errand names its own.
import type { Hooks, PluginInput, PluginModule } from "@opencode-ai/plugin";
import type { Agent, PermissionRuleset, Session, UserMessage } from "@opencode-ai/sdk/v2";
import { Conversation, forwarded, guarded } from "./conversation.ts";

type Client = PluginInput["client"];

/** One session of opencode's. */
interface Chat {
	conversation: Conversation;
	session: Session;
	/** The latest user message. errand's messages copy its agent and model. */
	prompt?: UserMessage;
	rules: PermissionRuleset;
	compacting: boolean;
}

/** opencode reloads its plugins when its settings change. These outlive that. */
const chats = new Map<string, Promise<Chat>>();

const ERRAND_PART = { errand: true };

/** Of the rules that apply to editing any file, the last one counts. */
function deniesEdits(rules: PermissionRuleset): boolean {
	const applies = (rule: PermissionRuleset[number]) =>
		["edit", "*"].includes(rule.permission) && rule.pattern === "*";
	return rules.findLast(applies)?.action === "deny";
}

/** Adds errand's message to the session. The model sees `text`; the person sees one line. */
async function post(client: Client, chat: Chat, text: string, startTurn: boolean): Promise<void> {
	const { agent, model, system, format } = chat.prompt ?? {};
	const settings = { agent, model, system, format, variant: model?.variant };
	const parts = [
		{ type: "text" as const, text, synthetic: true, metadata: ERRAND_PART },
		{ type: "text" as const, text: "(errand reported on its jobs)", ignored: true },
	];
	const request = { path: { id: chat.session.id }, throwOnError: true };
	if (startTurn) await client.session.promptAsync({ ...request, body: { ...settings, parts } });
	else await client.session.prompt({ ...request, body: { ...settings, parts, noReply: true } });
}

async function server({ client, directory }: PluginInput): Promise<Hooks> {
	const person = {
		cli: "opencode",
		warn: async (message: string) => {
			if (process.argv.includes("run")) process.stderr.write(`${message}\n`);
			await client.app.log({ body: { service: "errand", level: "warn", message } });
			await client.tui.showToast({ body: { message, variant: "warning", duration: 20_000 } });
		},
	};

	/** A subagent that has finished is not woken: nobody would read its answer. */
	async function wake(chat: Chat, text: string): Promise<void> {
		let top = chat;
		while (top.session.parentID) top = await find(top.session.parentID);
		await post(client, top, top === chat ? text : forwarded(chat.conversation, text), true);
	}

	async function load(id: string): Promise<Chat> {
		// The client's own types describe an older form of these objects.
		const session = (await client.session.get({ path: { id }, throwOnError: true }))
			.data as Session;
		const chat: Chat = {
			session,
			rules: [],
			compacting: false,
			conversation: new Conversation(id, {
				...person,
				headless: process.argv.includes("run"),
				subagent: session.parentID !== undefined,
				isReadOnly: () => deniesEdits(chat.rules),
				wake: (text) => wake(chat, text),
			}),
		};
		await chat.conversation.report("Start");
		return chat;
	}

	function find(id: string): Promise<Chat> {
		const chat = chats.get(id) ?? load(id);
		chats.set(id, chat);
		return chat;
	}

	async function withChat(id: string, work: (chat: Chat) => unknown): Promise<void> {
		await guarded(person, async () => work(await find(id)));
	}

	/** The same, but only for a session that has had a turn in this process. */
	async function withKnownChat(id: string, work: (chat: Chat) => unknown): Promise<void> {
		if (chats.has(id)) await withChat(id, work);
	}

	async function adopt(chat: Chat, prompt: UserMessage): Promise<void> {
		if (prompt.agent !== chat.prompt?.agent) {
			const agents = (await client.app.agents({ throwOnError: true })).data as unknown as Agent[];
			const agent = agents.find(({ name }) => name === prompt.agent);
			chat.rules = [...(agent?.permission ?? []), ...(chat.session.permission ?? [])];
		}
		chat.prompt = prompt;
	}

	async function tell(chat: Chat, text: string | undefined): Promise<void> {
		if (!text) return;
		await post(client, chat, text, false);
		await chat.conversation.confirm((offered) => text.includes(offered));
	}

	async function withEachChat(work: (chat: Chat) => unknown): Promise<void> {
		await Promise.all([...chats.keys()].map((id) => withChat(id, work)));
	}

	await withEachChat((chat) => chat.session.directory === directory && chat.conversation.idle());
	return {
		"chat.message": async ({ sessionID }, { message, parts }) => {
			if (parts.some((part) => part.type === "text" && part.metadata?.errand)) return;
			await withChat(sessionID, async (chat) => {
				await adopt(chat, message as UserMessage);
				await tell(chat, await chat.conversation.step());
			});
		},
		// Leaving plan mode changes the agent without a chat.message.
		"chat.params": ({ sessionID, agent, message }) =>
			withChat(sessionID, (chat) => agent === message.agent && adopt(chat, message as UserMessage)),
		"tool.execute.before": ({ tool, sessionID }, { args }) =>
			withChat(sessionID, async ({ conversation }) => {
				if (tool.startsWith("errand_")) Object.assign(args, { _conversation: conversation.name });
				await conversation.checkMode();
			}),
		"shell.env": async ({ sessionID }, { env }) => {
			if (sessionID) env.ERRAND_CONVERSATION = `opencode:${sessionID}`;
		},
		"tool.execute.after": ({ sessionID }) =>
			withChat(sessionID, async (chat) => tell(chat, await chat.conversation.step())),
		// `opencode run` exits as soon as the session is idle. This is the last hook that it waits for.
		"experimental.text.complete": ({ sessionID }) =>
			withChat(sessionID, async (chat) => {
				if (chat.conversation.host.headless && !chat.compacting)
					await tell(chat, await chat.conversation.stop());
			}),
		"experimental.session.compacting": ({ sessionID }) =>
			withChat(sessionID, async (chat) => {
				chat.compacting = true;
				await chat.conversation.report("Compact");
			}),
		"experimental.compaction.autocontinue": ({ sessionID }) =>
			withChat(sessionID, async (chat) => {
				chat.compacting = false;
				await tell(chat, await chat.conversation.step());
			}),
		event: async ({ event }) => {
			if (event.type === "message.part.updated") {
				const { part } = event.properties;
				if (part.type === "text" && part.metadata?.errand)
					await withEachChat(async ({ conversation }) => {
						const delivered = await conversation.confirm((offered) => part.text.includes(offered));
						// A finished subagent has no turn whose end would make it listen again.
						if (delivered && part.sessionID !== conversation.id) await conversation.idle();
					});
			} else if (event.type === "session.idle") {
				await withKnownChat(event.properties.sessionID, (chat) => {
					chat.compacting = false;
					return chat.conversation.idle();
				});
			} else if (event.type === "session.deleted") {
				const session = event.properties.info as Session;
				const known = await chats.get(session.id);
				chats.delete(session.id);
				const host = {
					...person,
					headless: false,
					subagent: false,
					isReadOnly: () => false,
					wake: () => {},
				};
				await (known?.conversation ?? new Conversation(session.id, host)).end("End");
			}
		},
		dispose: () =>
			withEachChat((chat) => chat.session.directory === directory && chat.conversation.end("Exit")),
	};
}

export default { id: "errand", server } satisfies PluginModule;
