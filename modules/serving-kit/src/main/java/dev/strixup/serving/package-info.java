/**
 * The handling of model weights that every serving engine shares: the hub, each node's cache, and
 * the transfers between them. The engine chooses the files with a {@link
 * dev.strixup.serving.ModelFormat}. This module is not a bundle: each engine embeds a copy, as it
 * does of the toolkit.
 */
package dev.strixup.serving;
