// The extension that keeps an omp job to its access and its tools.
import { homedir } from "node:os";
import type { ExtensionAPI } from "@oh-my-pi/pi-coding-agent";
import {
	confined,
	job,
	NOT_PLAIN,
	ODD_SPACE,
	refuseAnySpelling,
	refuseRead,
	refuseWrite,
} from "./guard.ts";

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

/**
 * If a file is missing, omp reads the one in the workspace whose path ends the same way. That may
 * be a link to a hidden file, which shows only in the result.
 */
function guardGuessedReads(omp: ExtensionAPI): void {
	const tool = omp.pi.ReadTool.prototype;
	const execute = tool.execute;

	tool.execute = async function (...input) {
		const result = await execute.apply(this, input);
		const guessed = result.details?.suffixResolution?.to;
		const reason = guessed && refuseRead("read", guessed);

		if (reason) throw new Error(reason);
		return result;
	};
}

/** --tools leaves the tools of MCP servers and extensions, which only an ordinary edit job gets. */
function refuseTool(omp: ExtensionAPI, name: string): string | undefined {
	const source = omp.getAllTools().find((tool) => tool.name === name)?.sourceInfo.source;
	const added = job.access === "edit" && !job.narrowed && source !== "builtin";

	return job.tools.includes(name) || added ? undefined : "errand: this job may not use that tool";
}

/** Judges one path of a read or a search. */
function refuseEntry(tool: string, entry: string): string | undefined {
	// omp would decode these: quotes, a JSON list, a leading colon, ~name, a file URL, an escape.
	if (/^@?([":]|\[\s*"|~[^/]|file:)|\\/i.test(entry)) return NOT_PLAIN;

	const path = entry.replace(/^@(?=[/~])/, "").replace(/^~/, homedir());
	const beforeWildcard = path.replace(/[^/]*[*?[{].*/s, "");

	// A colon may start a range of lines, or a name inside an archive.
	const beforeColons = [...path.matchAll(/:/g)].map(({ index }) => path.slice(0, index));

	return [path, beforeWildcard, ...beforeColons]
		.map((one) => refuseAnySpelling(tool, one))
		.find(Boolean);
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
	if (!["read", "grep", "glob"].includes(tool)) return undefined;
	if (!given) return tool === "grep" ? refuseRead(tool, ".") : undefined;
	if (typeof given !== "string") return NOT_PLAIN;

	// One argument may hold several paths. omp splits it in whichever of these ways finds files.
	const entries = [/;/, /,/, /\s/, /[;,\s]/]
		.flatMap((separator) => given.split(separator))
		.filter(Boolean);

	return [...new Set([given, ...entries])]
		.map((entry) => refuseEntry(tool, entry.trim()))
		.find(Boolean);
}

export default function guard(omp: ExtensionAPI): void {
	if (job.shell) confineShell(omp);
	if (confined) guardGuessedReads(omp);
	omp.on("tool_call", ({ toolName, input }) => {
		const reason =
			refuseTool(omp, toolName) ??
			(confined ? refusePath(toolName, "path" in input && input.path) : undefined);

		return reason ? { block: true, reason } : undefined;
	});

	// The driver passes this flag, so omp refuses to start if the extension did not load.
	omp.registerFlag("errand-guard", { type: "boolean" });
}
