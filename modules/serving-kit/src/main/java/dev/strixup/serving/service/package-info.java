/**
 * The service that every serving engine shares: a supervisor on each node, which starts and stops
 * the engine's processes together, and tells the gateway when the server is ready for clients.
 *
 * <p>The supervisor's Python files are hashed into every running service, so an edit to one
 * restarts every cluster at its next {@code apply}.
 */
package dev.strixup.serving.service;
