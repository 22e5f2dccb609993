// The extension that keeps an omp job to its access and its tools.
import { homedir } from "node:os";
import type { ExtensionAPI } from "@oh-my-pi/pi-coding-agent";
import { confined, job, NOT_PLAIN, ODD_SPACE, refuseRead, refuseWrite } from "./guard.ts";

function quote(word: string): string {
	return `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * omp runs commands in a shell of its own, inside its process. This hands each to the confined
 * shell instead, after omp has judged the original by the person's rules.
 */
function confineShell(omp: ExtensionAPI): void {
	const tool = omp.pi.BashTool.prototype;
	const execute = tool.execute;

	tool.execute = function (id, input, ...rest) {
		// The model's variables are set inside the confinement: LD_PRELOAD would act outside it.
		const exports = Object.entries(input.env ?? {}).map(
			([name, value]) => `export ${quote(`${name}=${value}`)}; `,
		);
		const command = `${quote(job.shell)} -c "$ERRAND_COMMAND"`;
		const env = { ERRAND_COMMAND: exports.join("") + input.command };

		return execute.call(this, id, { ...input, command, env }, ...rest);
	};
}

/** --tools leaves the tools of MCP servers and extensions, which only an ordinary edit job gets. */
function refuseTool(omp: ExtensionAPI, name: string): string | undefined {
	const source = omp.getAllTools().find((tool) => tool.name === name)?.sourceInfo.source;
	const added = job.access === "edit" && !job.narrowed && source !== "builtin";

	return job.tools.includes(name) || added ? undefined : "errand: this job may not use that tool";
}

function refusePath(tool: string, given: unknown): string | undefined {
	// A write to xd://TOOL calls that tool, and the call is then judged by itself.
	if (tool === "write" && typeof given === "string" && /^xd:\/\/\w+$/.test(given)) return undefined;
	if (["edit", "write"].includes(tool)) {
		// omp gives these spellings a meaning of its own.
		if (typeof given !== "string" || /^$|^[@~["'\s]|:/.test(given) || ODD_SPACE.test(given))
			return NOT_PLAIN;
		return refuseWrite(given);
	}
	if (typeof given !== "string" || !["read", "grep", "glob"].includes(tool)) return undefined;

	// One argument may hold several paths, each with a range of lines after a colon.
	return given
		.split(";")
		.map((part) => part.trim().replace(/^@|^file:\/\//, ""))
		.map((part) => refuseRead(part.replace(/^~(?=\/|$)/, homedir()).replace(/:.*/, "")))
		.find(Boolean);
}

export default function guard(omp: ExtensionAPI): void {
	if (job.shell) confineShell(omp);
	omp.on("tool_call", ({ toolName, input }) => {
		const reason =
			refuseTool(omp, toolName) ??
			(confined ? refusePath(toolName, "path" in input && input.path) : undefined);

		return reason ? { block: true, reason } : undefined;
	});

	// The driver passes this flag, so omp refuses to start if the extension did not load.
	omp.registerFlag("errand-guard", { type: "boolean" });
}
