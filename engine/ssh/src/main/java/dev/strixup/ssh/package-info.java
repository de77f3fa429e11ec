/**
 * Runs commands on nodes. OpenSSH's client resolves destinations and looks up known host keys; JSch
 * carries the connection.
 */
package dev.strixup.ssh;
