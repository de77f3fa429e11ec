/** Turns runs, plans and findings into text, JSON and HTML. */
package dev.strixup.cli.view;
