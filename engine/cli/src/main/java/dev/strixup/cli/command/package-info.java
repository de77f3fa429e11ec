/** The commands. Scripts rely on their names, flags, exit codes and JSON fields. */
package dev.strixup.cli.command;
