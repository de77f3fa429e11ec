/**
 * Runs commands on nodes. OpenSSH's client says what a destination means and which host keys are
 * known; JSch carries the connection.
 */
package dev.strixup.ssh;
