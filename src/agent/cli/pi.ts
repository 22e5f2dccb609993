// The extension that keeps a pi job to its access.
import { homedir } from "node:os";
import { type ExtensionAPI, SettingsManager } from "@earendil-works/pi-coding-agent";
import { job, NOT_PLAIN, ODD_SPACE, refuseAnySpelling, refuseWrite } from "./guard.ts";

function refusePath(tool: string, given: unknown): string | undefined {
	const writes = ["edit", "write"].includes(tool);

	if (tool === "grep" && typeof given !== "string") return refuseAnySpelling(tool, ".");
	if (typeof given !== "string" || !(writes || ["read", "grep", "find", "ls"].includes(tool)))
		return undefined;

	const path = given.replace(/^@/, "").replace(/^~(?=\/|$)/, homedir());

	// pi gives these spellings a meaning of its own.
	if (path.startsWith("file:") || (writes && ODD_SPACE.test(path))) return NOT_PLAIN;
	return writes ? refuseWrite(path) : refuseAnySpelling(tool, path);
}

export default function guard(pi: ExtensionAPI): void {
	let shellIsConfined = false;

	// pi has no option for its shell. Rewriting each command would work too, but would hide the
	// command from the person's own extensions, which may want to refuse it.
	SettingsManager.prototype.getShellPath = () => {
		shellIsConfined = job.shell !== "";
		return job.shell;
	};

	function refuseShell(): string | undefined {
		const source = pi.getAllTools().find((tool) => tool.name === "bash")?.sourceInfo.source;

		if (shellIsConfined && source === "builtin") return undefined;
		return "errand: this bash tool cannot be confined, and needs full access";
	}

	pi.on("tool_call", ({ toolName, input }) => {
		const reason =
			toolName === "bash" ? refuseShell() : refusePath(toolName, "path" in input && input.path);

		return reason ? { block: true, reason } : undefined;
	});
}
