/**
 * What any serving engine needs of its service: a supervisor on each node, which starts and ends
 * the engine's processes together, and tells the gateway when clients may come.
 *
 * <p>The supervisor's Python files are hashed into every running service, so an edit to one
 * restarts every cluster at its next {@code apply}.
 */
package dev.strixup.serving.service;
