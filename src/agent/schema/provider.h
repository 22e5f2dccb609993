/*
 * A schema in the form that a CLI's own option for structured output accepts. Each CLI, and the
 * provider behind it, takes only a part of JSON Schema and fails the run on the rest.
 *
 * These functions take the text of a schema that schema_parse() accepted. They return the text to
 * hand over, allocated, or NULL if the schema has to go in the prompt instead. A value that fits
 * the returned schema fits the original, which is still the one that errand checks.
 */
#ifndef AGENT_SCHEMA_PROVIDER_H
#define AGENT_SCHEMA_PROVIDER_H

/*
 * For claude, which compiles the schema with Ajv as draft 7 and then offers it to Anthropic's API
 * as a tool's input, in draft 2020-12. Drops the annotations that Ajv does not know.
 */
char *schema_for_anthropic(const char *text);

/*
 * For OpenAI's strict mode, which codex always asks for. Closes each object to further properties,
 * and requires each property. That needs every optional property to allow null.
 */
char *schema_for_openai(const char *text);

#endif
