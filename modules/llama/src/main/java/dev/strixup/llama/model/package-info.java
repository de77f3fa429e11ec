/**
 * Chooses the GGUF files to serve, checks that they are available, and decides how many nodes they
 * need.
 */
package dev.strixup.llama.model;
