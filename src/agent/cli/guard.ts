// Keeps a CLI's file tools to the paths that the job's confined shell has. The extensions for
// opencode, pi and omp share it. errand copies it beside them, with the job's access.json.
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

type Rule = "readable" | "writable" | "protected" | "hidden";

interface Job {
	access: "read" | "edit" | "full";
	/** Whether a definition limits the tools. */
	narrowed: boolean;
	/** The CLI's own names for the tools that the job has, and has not. */
	tools: string[];
	withheld: string[];
	/** A stand-in for bash that confines its commands; "" if there is none. */
	shell: string;
	directory: string;
	paths: Partial<Record<Rule, string[]>> & { spool?: string };
}

export const job: Job = JSON.parse(readFileSync(new URL("access.json", import.meta.url), "utf8"));
export const confined = job.access !== "full";

/** Spaces that pi and omp replace with plain ones before they open a path. */
export const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/;
export const NOT_PLAIN = "errand: give a plain path";

/** Resolves the links in as much of the path as exists. Throws if one leads nowhere. */
function real(path: string): string {
	if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
	return join(real(dirname(path)), basename(path));
}

/**
 * Whether a ".." in the path follows a symbolic link. Such a path names one file to a CLI that
 * tidies it first, and another to a CLI that hands it to the kernel.
 */
function climbsOutOfLink(path: string): boolean {
	let at = isAbsolute(path) ? sep : real(job.directory);

	for (const name of path.split(sep)) {
		if (name === ".." && lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink()) return true;
		if (name) at = join(at, name);
	}
	return false;
}

function within(path: string, directory: string): boolean {
	return directory === sep || (path + sep).startsWith(directory + sep);
}

/** Each path that has a rule, lowest precedence first. */
function rules(): [string, Rule][] {
	const { spool, ...lists } = job.paths;
	const all: [string, Rule][] = spool ? [[spool, "hidden"]] : [];

	for (const rule of ["readable", "writable", "protected", "hidden"] as const)
		for (const path of lists[rule] ?? []) all.push([path, rule]);
	return all
		.map(([path, rule]): [string, Rule] => {
			try {
				return [real(path), rule];
			} catch {
				return [path, rule];
			}
		})
		.sort(([a], [b]) => a.length - b.length);
}

function ruleFor(path: string): Rule | undefined {
	return rules().findLast(([top]) => within(path, top))?.[1];
}

/** Why the job may not write the path, or undefined if it may. */
export function refuseWrite(given: string): string | undefined {
	if (climbsOutOfLink(given)) return NOT_PLAIN;

	const path = real(resolve(job.directory, given));
	const rule = ruleFor(path);

	if (rule === "protected" || path.split(sep).includes(".git"))
		return `errand: ${given} is protected below full access`;
	return rule === "writable" ? undefined : `errand: ${given} is outside this job's directories`;
}

function holdsHidden(directory: string): boolean {
	return rules().some(
		([path, rule]) =>
			rule === "hidden" && within(path, directory) && lstatSync(path, { throwIfNoEntry: false }),
	);
}

/**
 * Why the job may not give the path to a tool that reads, or undefined if it may. A grep shows the
 * text of every file below the path, so none of them may be hidden.
 */
export function refuseRead(tool: string, given: string): string | undefined {
	if (climbsOutOfLink(given)) return NOT_PLAIN;

	const path = real(resolve(job.directory, given));
	const rule = ruleFor(path);

	if (rule === "hidden") return `errand: ${given} is hidden below full access`;
	if ((!rule || tool === "grep") && holdsHidden(path))
		return `errand: ${given || "."} holds hidden files; give a narrower path, or use the shell`;
	return undefined;
}

/**
 * Like refuseRead(), for pi and omp. If a file is missing, they try its name as macOS would have
 * spelt it, so each of those spellings is judged too.
 */
export function refuseAnySpelling(tool: string, given: string): string | undefined {
	const plain = given.split(ODD_SPACE).join(" ");

	return [given, plain, plain.replace(/ ([AP]M\.)/gi, "\u202f$1"), plain.normalize("NFD")]
		.flatMap((path) => [path, path.replaceAll("'", "\u2019")])
		.map((path) => refuseRead(tool, path))
		.find(Boolean);
}
