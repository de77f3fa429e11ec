/**
 * Code that the commands share: reading the file, logging in, and submitting and following a run.
 */
package dev.strixup.cli.workspace;
