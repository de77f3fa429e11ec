/**
 * What many steps need: files, jobs and packages. Each bundle embeds its own copy, so the toolkit
 * can change without breaking a bundle that was built earlier.
 */
package dev.strixup.toolkit;
