/**
 * Carries a command to the worker over a Unix socket in the state folder. A new JVM needs a second
 * to load what the worker has loaded already. The client's half loads as few classes as it can.
 *
 * <p>Both ends come from one installation, so the protocol is no part of what stays compatible.
 */
package dev.strixup.cli.socket;
