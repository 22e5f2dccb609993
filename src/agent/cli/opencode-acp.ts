// The plugin for a job that speaks ACP with opencode or with its fork kilo. It adds to opencode.ts
// what their ACP leaves out: each request's tokens and cost, and why the model stopped.
import type { Hooks, PluginInput, PluginModule } from "@opencode-ai/plugin";
import type { Config, Event } from "@opencode-ai/sdk/v2";
import plain from "./opencode.ts";

function report(event: Event): void {
	if (event.type !== "message.part.updated") return;

	const { part } = event.properties;

	if (part.type !== "step-finish") return;

	const { input, output, reasoning, cache } = part.tokens;
	const tokens = input + output + reasoning + cache.read + cache.write;
	const params = { tokens, cost: part.cost, reason: part.reason };

	process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", method: "_errand/step", params })}\n`);
}

async function server(input: PluginInput): Promise<Hooks> {
	const hooks = await plain.server(input);

	return {
		...hooks,
		config: async (given) => {
			const config = given as Config;

			await hooks.config?.(given);
			// The turn stops at a refusal, so that errand's next prompt can give the reason.
			config.experimental = { ...config.experimental, continue_loop_on_deny: false };
		},
		event: async (given) => {
			report(given.event as Event);
			await hooks.event?.(given);
		},
	};
}

export default { id: plain.id, server } satisfies PluginModule;
