/* From a command line to the subcommand that it names. */
#ifndef CMD_DISPATCH_H
#define CMD_DISPATCH_H

/* Takes the whole command line, and returns the exit status. */
int dispatch_main(int argc, char **argv);

#endif
