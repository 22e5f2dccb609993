# For tests/programs/acp-agent, which asks before every tool.
program: acp-agent
protocol: acp
modes: {read: careful, edit: careful}
