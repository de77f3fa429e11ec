/**
 * Sends a command to the worker over a Unix socket in the state folder. This saves the second that
 * a new JVM needs to load what the worker has loaded already. The client side loads as few classes
 * as it can.
 *
 * <p>A worker serves only its own build. But after an upgrade, a new client contacts the old worker
 * first, so the frame's header and the first two kinds must stay as they are.
 */
package dev.strixup.cli.relay;
