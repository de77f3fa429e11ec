/**
 * What many steps need: files, jobs, packages, units and containers. Each bundle embeds its own
 * copy, so the toolkit can change without breaking a bundle that was built earlier.
 */
package dev.strixup.toolkit;
