# The driver of ./asker.
program: asker
protocol: acp
modes: {read: careful, edit: careful}
